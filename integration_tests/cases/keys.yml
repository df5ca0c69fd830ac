batches_freely: true

model:
  hubs:
    thing: {key: code}
    pair: {key: [first_part, second_part]}
    account: {key: {account_id: "decimal(38,0)"}, prefixed: true}
    token: {key: token, case_sensitive: true}
  links:
    parentage: {hubs: {parent: thing, child: thing, paid_by: account}}
    mail: {hubs: [thing, token]}
  references:
    country: {key: [country_code, region]}
  sources:
    crm:
      key_prefix: Crm
      tables:
        things:
          loaded_at: loaded
          columns: {code: string, loaded: timestamp, text: string, other: string, _Synced_At: int}
          keys: {thing: code}
          satellites:
            thing: {parent: thing, columns: [text, other, _synced_at], ignore_changes: [_synced_at]}
        pairs:
          loaded_at: loaded
          columns: {a: string, b: string, loaded: date}
          keys: {pair: [a, b], country: [a, b]}
          satellites:
            pair: {parent: pair}
        families:
          loaded_at: loaded
          record_source: {column: origin}
          columns: {parent: string, child: string, account: string, loaded: timestamp_ntz, mail_1: string, mail_2: string, origin: string}
          keys: {parent: parent, child: child, paid_by: account}
          links:
            parentage: {}
            mail: [{keys: {thing: parent, token: mail_1}}, {keys: {thing: parent, token: mail_2}}]
    erp:
      tables:
        awkward:
          loaded_at: load_date
          record_source: "O'Neil \\ {{ 1 }} ${x}"
          description: "It's {% raw %} \\"
          columns:
            Kunden Nr: string
            load_date: string
            order: {type: int, description: "{{ 1 / 0 }} ' \\"}
            "no": boolean
            Größe (m): decimal(2,2)
            picture: binary
            addr: "struct<from: string, lines: array<string>>"
            tags: "map<string, int>"
            account: bigint
          keys: {thing: Kunden Nr, account: account, country: [Kunden Nr, Kunden Nr]}
          satellites:
            awkward: {parent: thing, columns: [order, "no", Größe (m), picture, addr, tags], views: [current], description: "\\"}

physical:
  awkward:
    addr: {duckdb: 'struct("from" varchar, lines varchar[])', databricks: "struct<`from`: string, lines: array<string>>"}
    tags: {duckdb: "map(varchar, int)", databricks: "map<string, int>"}

queries:
  versions: select s.load_date, text, other from $sat_thing s join $hub_thing using (thing_hk) where code = '?'
  codes: select code from $hub_thing where code like '?'
  pairs: select first_part, second_part from $hub_pair where coalesce(first_part, second_part) like '?'

cases:
  an ignored column is matched in any letter case:
    - things: [[K1, D1, Oslo, null, 1]]
    - things: [[K1, D2, Oslo, null, 2]]
      expect: {versions K1: [[D1, Oslo, null]]}
  letter case and spaces count in a payload, not in a key:
    - things: [[ab, D1, mcdonald], [S6, D1, " Main"]]
    - things: [[AB, D2, McDonald], [S6, D2, Main]]
      expect:
        versions AB: [[D1, mcdonald, null], [D2, McDonald, null]]
        versions S6: [[D1, " Main", null], [D2, Main, null]]
  long keys and keys with plain letters stay apart:
    - things: [[LLLLLLLLLLLLLLLLLLLLLLLLLLLLLLLLLLLLLLL1, D1], [LLLLLLLLLLLLLLLLLLLLLLLLLLLLLLLLLLLLLLL2, D1], [7av1, D1], [7an1, D1], [7ar1, D1], [7at1, D1], [7a1, D1]]
      expect:
        codes 7%: [[7AV1], [7AN1], [7AR1], [7AT1], [7A1]]
        select count(distinct thing_hk) from $hub_thing where code like 'LL%': [[2]]
        select thing_hk from $hub_thing where code = 'K1': [[badb7283766a112aebdb2936077a25f5db85ea465cdbac330ba6641d38c4ac77]]
  data cannot pass for a separator or a null:
    - pairs: [["x||b", c, "2026-01-01"], [x, "b||c", "2026-01-01"], ["x\\", "|c", "2026-01-01"], ["x\\|", c, "2026-01-01"]]
      things: [[S8, D1, "a||text=b", null], [S9, D1, null, null]]
    - things: [[S8, D2, b, a], [S9, D2, "^^", null]]
      expect:
        select count(distinct pair_hk) from $hub_pair where first_part like 'X%': [[4]]
        versions S8: [[D1, "a||text=b", null], [D2, b, a]]
        versions S9: [[D1, null, null], [D2, "^^", null]]
  a null or blank key is the zero key, and its satellite rows are counted:
    - things: [[null, D1, a], ["", D1, b], ["  ", D1, c]]
      warns: {sat_thing: left out 3 rows of crm.things}
      expect:
        select thing_hk, code, load_date, record_source from $hub_thing where code = '' or code is null: [[zero, "", "1970-01-01 00:00:00", SYSTEM]]
        select count(*) from $stg_crm_things where thing_hk = unhex(repeat('00', 32)): [[3]]
  a composite key is missing only if all of its parts are:
    - pairs: [[null, null, "2026-01-01"], [A, null, "2026-01-01"], [null, A, "2026-01-01"]]
      expect:
        pairs A: [[A, null], [null, A]]
        select count(*) from $hub_pair where first_part is null and second_part is null: [[0]]
        select pair_hk, hashdiff, is_deleted from $sat_pair where record_source = 'SYSTEM': [[zero, zero, false]]
  a link keeps a row that lacks one key, both roles feed the hub, and a prefix alone is no key:
    - families: [[C1, C2, null, D1, null, null, file1], [null, null, " ", D1, null, null, file1]]
      expect:
        select p.code, c.code, paid_by_hk, l.record_source from $link_parentage l join $hub_thing p on p.thing_hk = parent_hk join $hub_thing c on c.thing_hk = child_hk where l.record_source = 'file1': [[C1, C2, zero, file1]]
  a typed key is cast before it is hashed, and a prefix keeps two systems apart:
    - families: [[T1, T2, " 0100.0 ", D1, null, null, null], [T1, T3, "0", D1, null, null, null]]
      awkward: [[T4, "2026-01-01", null, null, null, null, null, null, 100]]
      expect:
        select key_prefix, account_id from $hub_account: [[CRM, 100], [CRM, 0], [ERP, 100], ["", null]]
        select account_hk from $hub_account where key_prefix = 'CRM' and account_id = 100: [[244f826138c7610cf6d70c9a5cf80845f72f5b8a3a62b0d456bc293d33e8f38f]]
  one row can give several relationships, and a key can keep its case:
    - families: [[M0, null, null, D1, m1, M1, null]]
      expect:
        select token from $link_mail join $hub_token using (token_hk) join $hub_thing using (thing_hk) where code = 'M0': [[m1], [M1]]
  one source's progress does not hide another's reference rows:
    - pairs: [[de, null, "2026-01-05"]]
    - awkward: [[FR, "2026-01-02"]]
      expect:
        select country_code, region, load_date from $ref_country where country_code in ('DE', 'FR') or record_source = 'SYSTEM': [[DE, "", D5], [FR, FR, D2]]
  awkward names, types and texts work:
    - awkward:
        - - W1
          - "2026-01-01 10:00+02:00"
          - 1
          - true
          - "0.50"
          - 00ab
          - {duckdb: "{'from': 'a', 'lines': ['x', null]}", databricks: "named_struct('from', 'a', 'lines', array('x', null))"}
          - {duckdb: "map {'a': 1, 'b': 2}", databricks: "map('a', 1, 'b', 2)"}
    - awkward:
        - - W1
          - "2026-01-02"
          - 1
          - true
          - "0.50"
          - 00ab
          - {duckdb: "{'from': 'a', 'lines': ['x', null]}", databricks: "named_struct('from', 'a', 'lines', array('x', null))"}
          - {duckdb: "map {'b': 2, 'a': 1}", databricks: "map('b', 2, 'a', 1)"}
        - - W1
          - "2026-01-03"
          - 1
          - true
          - "0.50"
          - 00ab
          - {duckdb: "{'from': 'a', 'lines': ['x']}", databricks: "named_struct('from', 'a', 'lines', array('x'))"}
          - {duckdb: "map {'a': 1, 'b': 2}", databricks: "map('a', 1, 'b', 2)"}
      expect:
        select s.load_date, «order», «no», «Größe (m)», picture, addr.«from», s.record_source from $sat_awkward s join $hub_thing using (thing_hk) where code in ('W1', ''):
          - [D1 08:00, 1, true, 0.5, 00ab, a, "O'Neil \\ {{ 1 }} ${x}"]
          - [D3, 1, true, 0.5, 00ab, a, "O'Neil \\ {{ 1 }} ${x}"]
          - ["1970-01-01 00:00:00", null, null, null, null, null, SYSTEM]
