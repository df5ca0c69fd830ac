# Features that meet only here.
model:
  hubs:
    thing: {key: code, views: [current, history]}
    group: {key: {order: date}}
  references:
    unit: {key: [select, from]}
  links:
    member: {hubs: [thing, group], effectivity: true, views: [history]}
  pits:
    member: {anchor: member, start: 2026-01-01, end: 2026-01-02}
  facts:
    members: {link: member, pit: member}
  sources:
    erp:
      tables:
        batches:
          loaded_at: loaded
          delivery: snapshot
          snapshot_by: day
          stage: cached
          on_bad_rows: quarantine
          sequence_by: seen
          columns: {code: string, day_no: string, loaded: timestamp, seen: timestamp, since: date, price: double}
          keys: {thing: code, group: day_no, unit: [code, day_no]}
          satellites:
            prices: {parent: thing, columns: [price], multi_active: true, effective_from: since}
            unit: {parent: unit, columns: [price], views: [current]}
            member: {parent: member, columns: [price]}
        clockless:
          stage: cached
          delivery: snapshot
          columns: {code: string, text: string}
          keys: {thing: code}
          satellites: {clockless: {parent: thing, columns: [text], history: latest}}

cases:
  a cached, grouped, sequenced and quarantining snapshot:
    - batches: [[K1, "2026-02-01", D1 10:00, D1 09:00, "2025-12-01", 1.5], [K2, "2026-02-01", D1 10:05, null, null, 2.5], [K3, never, D1 10:06]]
      warns: {err_erp_batches: 1 bad row}
    - batches: [[K1, "2026-02-01", D2 10:00, D2 09:00, "2025-12-01", 1.5]]
    - batches: [[K4, "2026-02-01", D1 08:00, D1 07:00, null, 4.5]]
      expect:
        select «select», «from», load_date, price from $sat_unit_current: [[K1, "2026-02-01", D1 08:00, 1.5]]
        select «select», load_date from $sat_unit where is_deleted: [[K2, D2 10:00], [K4, D2 10:00]]
        select snapshot_date, price from $fact_members: [[D2, 1.5], [D2, 2.5], [D2, 4.5]]
        select code, valid_from from $hub_thing_history where code = 'K1': [[K1, "2025-12-01 00:00:00"]]
        select count(*) from $link_member_history where is_deleted: [[2]]
  a cached table without a load date:
    - clockless: [[N1, A], [N2, A]]
    - sql: [delete from $clockless where code = 'N2']
      expect:
        select code, text from $hub_thing_current where code like 'N%': [[N1, A]]
