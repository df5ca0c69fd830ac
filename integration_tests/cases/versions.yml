batches_freely: true

model:
  settings:
    ghosts: {payload: sentinel, values: {sat_plain.text: (unknown), code: (none)}}
  hubs:
    thing: {key: code}
  references:
    unit: {key: unit_code}
    colour: {key: colour_code, columns: [name]}
  sources:
    erp:
      tables:
        plain:
          loaded_at: loaded
          deleted_when: op = 'D'  -- a comment
          where: op is distinct from 'skip'
          columns: {code: string, loaded: timestamp, text: string, op: string, valid_from: date}
          derived: {shout: {sql: upper(text), type: string}}
          keys: {thing: code}
          satellites:
            plain: {parent: thing, columns: [text, shout], views: [history]}
            dated: {parent: thing, columns: [text], effective_from: valid_from, views: [current, history]}
        steps:
          loaded_at: loaded
          sequence_by: step
          columns: {code: string, loaded: timestamp, text: string, step: int}
          keys: {thing: code}
          satellites:
            steps: {parent: thing, columns: [text], views: [history]}
        phones:
          loaded_at: loaded
          snapshot_by: loaded
          columns: {code: string, loaded: timestamp, kind: string, number: int}
          keys: {thing: code}
          satellites:
            phones: {parent: thing, columns: [kind, number], multi_active: true, views: [current]}
        extracts:
          loaded_at: loaded
          delivery: snapshot
          snapshot_by: batch
          columns: {code: string, loaded: timestamp, amount: int, batch: int}
          keys: {thing: code}
          satellites:
            extracts: {parent: thing, columns: [amount]}
        codes:
          loaded_at: loaded
          columns: {cc: string, loaded: timestamp, label: string}
          keys: {unit: cc, colour: cc}
          references: {colour: {name: label}}
          satellites:
            unit: {parent: unit, columns: [label]}

queries:
  plain: select s.load_date, text, is_deleted from $sat_plain s join $hub_thing using (thing_hk) where code = '?'
  spans: select valid_from, valid_to, s.text, is_current from $sat_plain_history s join $hub_thing using (thing_hk) where code = '?'
  dated: select valid_from, valid_to, s.text from $sat_dated_history s join $hub_thing using (thing_hk) where code = '?'
  phones: select s.load_date, kind, number from $sat_phones s join $hub_thing using (thing_hk) where code = '?'
  extracts: select s.load_date, amount, is_deleted from $sat_extracts s join $hub_thing using (thing_hk) where code = '?'

cases:
  identical rows count once:
    - plain: [[T1, D1, A], [T1, D1, A]]
    - plain: [[T2, D2, A], [T2, D2, A]]
      expect: {plain T1: [[D1, A, false]], plain T2: [[D2, A, false]]}
  a value that comes back is a new version:
    - plain: [[ABA, D1, A]]
    - plain: [[ABA, D2, B], [ABA, D3, A]]
    - expect: {plain ABA: [[D1, A, false], [D2, B, false], [D3, A, false]]}
  versions one tick apart have spans that meet exactly:
    - plain: [[TICK, D1 10:00:00.000001, A], [TICK, D1 10:00:00.000002, B]]
    - expect:
        spans TICK: [[D1 10:00:00.000001, D1 10:00:00.000002, A, false], [D1 10:00:00.000002, "9999-12-31 00:00:00", B, true]]
  a late row takes its place, and the repeat after it becomes a version:
    - plain: [[LATE, D1, A]]
    - plain: [[LATE, D3, A]]
    - plain: [[LATE, D2, B]]
      expect: {plain LATE: [[D1, A, false], [D2, B, false], [D3, A, false]]}
  filters, derived columns and deletes:
    - plain: [[DEL, D1, a, null], [DEL, D1, b, skip]]
    - plain: [[DEL, D2, a, D], [DEL, D3, a, null]]
      expect:
        plain DEL: [[D1, a, false], [D2, null, true], [D3, a, false]]
        select shout, hashdiff = unhex(repeat('00', 32)) from $sat_plain join $hub_thing using (thing_hk) where code = 'DEL': [[A, false], [null, true], [A, false]]
  business time orders the history view:
    - plain: [[BT, D1, A, null, "2025-06-01"]]
    - plain: [[BT, D2, C, null, "2025-12-01"], [BT, D3, B, null, "2025-09-01"]]
      expect:
        dated BT:
          - ["2025-06-01 00:00:00", "2025-09-01 00:00:00", A]
          - ["2025-09-01 00:00:00", "2025-12-01 00:00:00", B]
          - ["2025-12-01 00:00:00", "9999-12-31 00:00:00", C]
        select text from $sat_dated_current join $hub_thing using (thing_hk) where code = 'BT': [[C]]
  a sequence orders rows within a load date:
    - steps: [[SEQ, D1, B, 2], [SEQ, D1, A, 1]]
    - steps: [[SEQ, D2, C, 4], [SEQ, D2, B, 3]]
      expect:
        select valid_from, valid_to, load_sequence, text from $sat_steps_history: [[D1, D1, 1, A], [D1, D2, 2, B], [D2, "9999-12-31 00:00:00", 4, C]]
  a multi-active set is versioned whole:
    - phones: [[M1, D1 10:00:00, home, 1], [M1, D1 10:00:01, work, 2], [M2, D1, home, 1], [M2, D1, work, 2]]
    - phones: [[M2, D2, home, 1], [M2, D2, work, 2], [M2, D3, work, 2], [M2, D3, home, 1]]
    - phones: [[M2, D4, home, 1], [M2, D4, work, 3]]
      expect:
        phones M1: [[D1 10:00:00, home, 1], [D1 10:00:01, work, 2]]
        phones M2: [[D1, home, 1], [D1, work, 2], [D4, home, 1], [D4, work, 3]]
        select code, kind, number from $sat_phones_current join $hub_thing using (thing_hk) where code in ('M1', 'M2'): [[M1, work, 2], [M2, home, 1], [M2, work, 3]]
  null and equal members do not hide each other:
    - phones: [[M3, D1, null, 1], [M3, D1, home, 1], [M4, D1, home, 5], [M4, D1, work, 5]]
    - phones: [[M3, D2, null, 1], [M3, D2, home, 1]]
    - phones: [[M3, D3, null, 1], [M3, D3, home, 1], [M3, D3, work, 1]]
      expect:
        phones M3: [[D1, null, 1], [D1, home, 1], [D3, null, 1], [D3, home, 1], [D3, work, 1]]
        select member_no, hashdiff from $sat_phones join $hub_thing using (thing_hk) where code = 'M4': [[1, 9f76d3bd0239b4a32eea76e0fc70602d1c81a8751ad73e9334e793d1573ca3eb], [2, 9f76d3bd0239b4a32eea76e0fc70602d1c81a8751ad73e9334e793d1573ca3eb]]
  absence from a snapshot ends a key, and a snapshot is dated by its first row:
    - extracts: [[X1, D1, 100, 1], [X2, D1 00:00:07, 5, 1], [X3, D1 00:03, 7, 1]]
    - extracts: [[X2, D2 00:01, 5, 2]]
    - extracts: [[X3, D2, 7, 2], [X1, D3, 100, 3], [X2, D3 00:02, 5, 3], [X3, D3, 8, 3]]
      expect:
        extracts X1: [[D1, 100, false], [D2, null, true], [D3, 100, false]]
        extracts X2: [[D1, 5, false]]
        extracts X3: [[D1, 7, false], [D3, 8, false]]
  a reference table keeps the latest row, and a reference satellite all:
    - codes: [[r, D1, red], [g, D1, green]]
    - codes: [[R, D3, crimson]]
    - codes: [[R, D2, scarlet]]
      expect:
        select * from $ref_colour: [[R, crimson, D3, erp.codes], [G, green, D1, erp.codes]]
        select unit_code, load_date, label from $sat_unit: [[R, D1, red], [R, D2, scarlet], [R, D3, crimson], [G, D1, green]]
  ghost rows take sentinels and custom values:
    - expect:
        plain (none): [["1970-01-01 00:00:00", (unknown), false]]
        select text, valid_from from $sat_dated where record_source = 'SYSTEM': [["", "1900-01-01"]]
        select member_no, kind, number from $sat_phones where record_source = 'SYSTEM': [[0, "", 0]]
