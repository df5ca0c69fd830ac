model:
  hubs:
    person: {key: person_no}
    city: {key: city}
    band: {key: band}
  links:
    boss: {hubs: {worker: person, manager: person}, driving_key: worker}
    home: {hubs: [person, city]}
  pits:
    daily: {anchor: person, satellites: [pay], start: 2026-01-02, end: 2026-01-04}
    weekly: {anchor: person, satellites: [pay, banded], every: week, end: 2026-03-31, keep: {week: 2, month: all}}
    hourly: {anchor: boss, every: hour, start: "2026-01-02 22:30:00", end: "2026-01-03 00:00:00", rebuild: true}
    monthly: {anchor: person, satellites: [pay], every: month, keep: {month: 1}}
  bridges:
    chain:
      anchor: person
      path:
        - {link: boss, from: worker}
        - {link: boss, from: worker, via: manager, as: top}
        - {link: home, via: person}
  hierarchies:
    staff: {link: boss, child: worker, parent: manager}
  composites:
    pay_bands:
      sql: >-
        select person_no, pay.load_date as paid_at, case when pay > 50 then 'high' else 'low' end as band
        from {{ ref('sat_pay') }} as pay join {{ ref('hub_person') }} using (person_hk) where pay is not null
  dimensions:
    person: {hub: person, satellites: {pay: {salary: pay}, banded: []}}
  facts:
    reporting: {link: boss, satellites: [manager.pay], derived: {doubled: {sql: manager_pay * 2, type: int}}}
  outputs:
    payroll: {sql: "select sum(salary) as total from {{ ref('dim_person') }}", stage: cached}
  sources:
    hr:
      tables:
        people:
          loaded_at: loaded
          columns: {person_no: string, boss_no: string, city: string, loaded: timestamp}
          keys: {person: person_no, worker: person_no, manager: boss_no, city: city}
          links: [boss, home]
        pays:
          loaded_at: loaded
          columns: {person_no: string, pay: int, loaded: timestamp}
          keys: {person: person_no}
          satellites: {pay: {parent: person, columns: [pay]}}
    rules:
      layer: business
      tables:
        bands:
          sql: select * from {{ ref('pay_bands') }}
          loaded_at: paid_at
          columns: {person_no: string, band: string, paid_at: timestamp}
          keys: {band: band}
        banded:
          ref: pay_bands
          loaded_at: paid_at
          columns: {person_no: string, band: string, paid_at: timestamp}
          keys: {person: person_no}
          satellites: {banded: {parent: person, columns: [band]}}

queries:
  daily: select snapshot_date, pay from $pit_daily p join $hub_person h using (person_hk) join $sat_pay s on s.person_hk = sat_pay_hk and s.load_date = sat_pay_load_date where person_no = '?'
  chain: >-
    select m.person_no, t.person_no, city from $bridge_chain b join $hub_person p on p.person_hk = b.person_hk
    join $hub_person m on m.person_hk = manager_hk join $hub_person t on t.person_hk = top_manager_hk
    join $hub_city using (city_hk) where p.person_no = '?'

cases:
  a PIT points at the ghost until the satellite has a version, and follows late rows:
    - people: [[A, null, Bern, D1], [B, A, Chur, D1], [C, B, null, D1]]
      pays: [[A, 90, D3], [B, 40, D1], [B, 60, D3]]
      expect: {daily A: [[D2, null], [D3, 90], [D4, 90]], daily B: [[D2, 40], [D3, 60], [D4, 60]]}
    - pays: [[A, 80, D2]]
      expect: {daily A: [[D2, 80], [D3, 90], [D4, 90]]}
  snapshots fall on UTC boundaries and are thinned:
    - expect:
        select distinct cast(snapshot_date as date) from $pit_weekly: [["2026-01-05"], ["2026-02-02"], ["2026-03-02"], ["2026-03-23"], ["2026-03-30"]]
        select distinct snapshot_date from $pit_hourly: [[D2 23:00], [D3]]
        select count(*), min(day(snapshot_date)), min(cast(snapshot_date as date)) >= current_date from $pit_monthly: [[3, 1, true]]
  a satellite that is added to a PIT reaches its old snapshots:
    -
    -
    - edit: {pits: {daily: {satellites: [pay, banded]}}}
      expect:
        select distinct snapshot_date, sat_banded_load_date from $pit_daily join $hub_person using (person_hk) where person_no = 'B': [[D2, D1], [D3, D3], [D4, D3]]
  a bridge branches, follows a self-link twice, and takes only open relationships:
    - expect: {chain C: [[B, A, ""]], chain B: [[A, "", CHUR]], chain A: [["", "", BERN]]}
    - people: [[C, A, null, D2], [D, C, Sion, D2]]
      expect: {chain C: [[A, "", ""]], chain D: [[C, A, SION]]}
  a ragged hierarchy is flattened, and a cycle is reported:
    -
    - expect: &flat
        select path, depth, is_root, is_leaf from $hier_staff:
          - [A, 0, true, false]
          - [B, 0, false, true]
          - [C, 0, false, false]
          - [D, 0, false, true]
          - [A > B, 1, true, true]
          - [A > C, 1, true, false]
          - [C > D, 1, false, true]
          - [A > C > D, 2, true, true]
    - people: [[A, D, Bern, D5]]
      fails: {hier_staff: "has a cycle: (A > C > D > A|C > D > A > C|D > A > C > D)"}
      expect: *flat
  the business vault and the marts build on the raw vault:
    -
    - expect:
        select band from $hub_band: [[HIGH], [LOW], [""]]
        select person_no, salary, band from $dim_person: [[A, 90, high], [B, 60, high], [C, null, null], [D, null, null], ["", null, null]]
        select person_no, manager_pay, doubled from $fact_reporting join $dim_person on person_hk = worker_hk: [[A, null, null], [B, 90, 180], [C, 90, 180], [D, null, null]]
        select total from $payroll: [[150]]
