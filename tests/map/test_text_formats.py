from tests.map.models import project, run_map

MODEL = r"""
settings: {constraints: {unique_keys: false}}
hubs:
  customer: {key: customer_no, description: "It's \\ a\n} note"}
links:
  referral: {hubs: {referrer: customer, referred: customer}}
pits:
  customer: {anchor: customer}
sources:
  crm:
    tables:
      customers:
        columns: {id: string, referrer: string, "Credit limit": {type: "decimal(8,2)", personal: true}}
        keys: {referred: id, referrer: referrer}
        links: [referral]
        satellites:
          customer: {parent: referred, columns: ["Credit limit"]}
"""


def lines(folder, form, model=MODEL):
    result = run_map(project(folder, model), "--format", form)
    assert result.exit_code == 0, result.output
    return [line.strip() for line in result.stdout.splitlines()]


def test_mermaid_draws_relationships_even_without_foreign_keys(tmp_path):
    assert lines(tmp_path, "mermaid", MODEL.replace("unique_keys", "foreign_keys"))[:8] == [
        "flowchart LR",
        't_hub_customer["hub_customer"]:::hub',
        't_link_referral["link_referral"]:::link',
        't_sat_customer["sat_customer"]:::satellite',
        't_pit_customer["pit_customer"]:::pit',
        't_link_referral -->|"referrer_hk, referred_hk"| t_hub_customer',
        "t_sat_customer --> t_hub_customer",
        "t_pit_customer -.-> t_hub_customer",
    ]


def test_mermaid_draws_a_star(tmp_path):
    star = """
dimensions:
  customer: {hub: customer, history: all, same_as: {link: referral, master: referrer, duplicate: referred}}
  date: {calendar: {start: 2026-01-01, end: 2026-01-31}}
facts:
  joined: {hub: customer, dimensions: {customer: {as_of: load_date}, date: {on: load_date}}}
"""
    assert {line for line in lines(tmp_path, "mermaid", MODEL + star) if line.startswith(("t_dim", "t_fact"))} == {
        *(f't_dim_{name}["dim_{name}"]:::dimension' for name in ("customer", "date")),
        't_fact_joined["fact_joined"]:::fact',
        *(f"t_dim_customer -.-> t_{parent}" for parent in ("hub_customer", "same_as_referral")),
        *(f"t_fact_joined -.-> t_{parent}" for parent in ("hub_customer", "dim_customer", "dim_date")),
    }


def test_mermaid_labels_are_not_read_as_markdown(tmp_path):
    model = MODEL.replace("settings: {", "settings: {naming: {hub: '_{name}_'}, ")
    assert 't__customer_["#95;customer_"]:::hub' in lines(tmp_path, "mermaid", model)


def test_dbml_has_columns_keys_and_escaped_notes(tmp_path):
    assert {
        r"Note: 'It\'s \\ a\n} note'",
        """"Credit limit" "decimal(8,2)" [note: 'Personal data.']""",
        """("customer_hk", "load_date") [pk, name: 'pk_sat_customer']""",
        'Ref "fk_link_referral_referrer": "link_referral".("referrer_hk") > "hub_customer".("customer_hk")',
    } <= set(lines(tmp_path, "dbml"))
