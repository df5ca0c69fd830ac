import pytest

from vaultdbt.resolve import load_vault

ONE = "{columns: {no: string}, keys: {customer: no}}"
TWO = "{columns: {no: string, other: string}, keys: {customer: no, payer: other}, links: [pays]}"


@pytest.mark.parametrize(
    ("source", "tables", "labels"),
    [
        ("erp", {"Order Lines": ONE}, ["erp_order_lines"]),
        ("erp", {"a": ONE, "b": TWO}, ["erp_a", "erp_b_customer", "erp_b_payer"]),
        ("current", {"date": ONE}, ["source_current_date"]),
        ("order", {"注文": ONE}, ["source_order"]),
    ],
)
def test_a_label_names_the_feed_and_needs_no_quotes(folder, source, tables, labels):
    links = "links: {pays: {hubs: {customer: customer, payer: customer}}}\n" if TWO in tables.values() else ""
    listed = ", ".join(f"{name}: {table}" for name, table in tables.items())
    model = f"hubs: {{customer: {{key: no}}}}\n{links}sources: {{{source}: {{tables: {{{listed}}}}}}}\n"
    folder.model.write_text(model, "utf-8")
    assert [mapping.label for mapping in load_vault(folder.path).tables["hub_customer"].mappings] == labels
