# A failed model stops what depends on it, so tables that are to fail feed satellites of one sound hub where they can.
vars:
  3: {vault_accept_gaps: erp.purged, vault_accept_deletes: erp.halved}
  4: {vault_reread: erp.halved}

model:
  hubs:
    thing: {key: code}
    undated: {key: code}
    hurried: {key: code}
  links:
    booking: {hubs: [thing], dependent_keys: [entry]}
    kept_booking: {hubs: [thing], dependent_keys: [entry]}
    owner: {hubs: {thing: thing, holder: thing}, driving_key: thing}
  sources:
    erp:
      tables:
        ties: &table
          loaded_at: loaded
          columns: {code: string, loaded: timestamp, text: string, number: int}
          keys: {thing: code}
          satellites: {ties: {parent: thing, columns: [text]}}
        parts: {<<: *table, satellites: {parts: {parent: thing, columns: [text]}}}
        lossy: {<<: *table, satellites: {lossy: {parent: thing, columns: [number]}}}
        purged: {<<: *table, satellites: {purged: {parent: thing, columns: [text]}}}
        halved: {<<: *table, delivery: snapshot, satellites: {halved: {parent: thing, history: latest}}}
        undated: {<<: *table, keys: {undated: code}, satellites: {}}
        hurried: {<<: *table, delivery: snapshot, keys: {hurried: code}, satellites: {}}
        bookings: {<<: *table, links: {booking: {dependent_keys: [text], payload: [number]}}, satellites: {}}
        owners: {<<: *table, keys: {thing: code, holder: text}, links: [owner], satellites: {}}
        lenient:
          <<: *table
          on_bad_rows: quarantine
          links: {kept_booking: {dependent_keys: [code], payload: [number]}}
          satellites: {lenient: {parent: thing, columns: [text, number]}}

physical:
  lossy: {number: string}
  lenient: {number: string}

queries:
  versions: select code, s.load_date, text from $sat_? s join $hub_thing using (thing_hk) where code <> ''

cases:
  different rows for one key and load date fail, each time, until the model says which counts:
    - ties: [[k1, D1, A, 1], [K1, D1, C, 3], [K1, D1, B, 2], [K2, D1, A, 1]]
      fails: {sat_ties: &tie "key K1 has different rows for the load date 2026-01-01.*sequence_by or deduplicate_by.*multi_active"}
    - fails: {sat_ties: *tie}
      expect: {select count(*) from $sat_ties: [[0]]}
    - edit: {sources: {erp: {tables: {ties: {deduplicate_by: {column: number, order: asc}}}}}}
      expect: {versions ties: [[K1, D1, A], [K2, D1, A]]}
  a contradiction fails also if its first row was loaded earlier:
    - parts: [[P1, D1, A]]
    - parts: [[P1, D1, B], [P2, D1, B]]
      fails: {sat_parts: key P1 has different rows}
      expect: {versions parts: [[P1, D1, A]]}
    - sql: [delete from $parts]
  a value that its type cannot hold fails:
    - lossy: [[L1, D1, null, "1.5"]]
      fails: {sat_lossy: "erp.lossy: the value '1.5' of column number does not fit int"}
    - sql: ["update $lossy set number = '2.0'"]
      expect: {select number from $sat_lossy where number > 0: [[2]]}
  a null load date fails:
    - undated: [[U1, D1], [U2, null]]
      fails: {hub_undated: erp.undated has 1 rows whose load date is NULL}
    - sql: [delete from $undated where loaded is null]
      expect: {select code from $hub_undated: [[U1], [""]]}
  a late row before deliveries that are gone fails until the gap is accepted:
    - purged: [[G1, D1, A], [G1, D3, A]]
    - sql: [delete from $purged]
      purged: [[G1, D2, B]]
      fails: {sat_purged: "key G1 has a late row dated 2026-01-02.*vault_accept_gaps"}
      expect: {versions purged: [[G1, D1, A]]}
    - expect: {versions purged: [[G1, D1, A], [G1, D2, B]]}
  a snapshot that would end most keys fails until that is accepted:
    - sql: ["insert into $halved select 'H' || id, timestamp '2026-01-01', null, null from range(101) as numbers (id)"]
    - sql: ["insert into $halved select 'H' || id, timestamp '2026-01-02', null, null from range(50) as numbers (id)"]
      fails: {sat_halved: "would end 51 of 101 open keys.*vault_accept_deletes: erp.halved"}
    - expect: {select count(*) from $sat_halved where is_deleted: [[1]]}
      sql: ["insert into $halved select 'H' || id, timestamp '2026-01-03', null, null from range(101) as numbers (id) where id <> 7"]
    - expect: {select count(*) from $sat_halved where is_deleted: [[1]]}
  snapshots within ten minutes fail until snapshot_by says what belongs together:
    - hurried: [[R1, D1 10:00], [R2, D1 10:09]]
      fails: {hub_hurried: "within ten minutes.*snapshot_by"}
    - edit: {sources: {erp: {tables: {hurried: {snapshot_by: hour}}}}}
      expect: {"select code, load_date from $hub_hurried where code <> ''": [[R1, D1 10:00], [R2, D1 10:00]]}
  two payloads for one link key fail:
    - bookings: [[B1, D1, e1, 5]]
    - bookings: [[B1, D2, e1, 6]]
      fails: {link_booking: "key B1, E1 has two different payloads.*dependent_keys"}
    - sql: [delete from $bookings]
      expect: {select number from $link_booking: [[5], [0]]}
  two partners for a driving key at one moment fail:
    - owners: [[O1, D1, A], [O1, D1, B]]
      fails: {sat_owner_effectivity: "one driving key has different rows.*O1, [AB].*O1, [AB].*sequence_by"}
    - sql: [delete from $owners]
  quarantine keeps bad rows aside, and loads the rest:
    - lenient: [[Q1, D1, A, "1"], [Q2, D1, A, ten], [Q3, null, A, "1"], [Q4, D1, A, "1"], [Q4, D1, B, "1"]]
      warns: {err_erp_lenient: 2 bad rows, sat_lenient: 2 bad rows}
    - lenient: [[Q1, D2, B, "2"]]
      warns: {link_kept_booking: 1 bad row}
      expect:
        versions lenient: [[Q1, D1, A], [Q1, D2, B]]
        select entry, number from $link_kept_booking: [[Q1, 1], [Q4, 1], ["", 0]]
        select rejected_by, load_date, reason, instr(source_row, '"ten"') > 0 from $err_erp_lenient where rejected_by like 'err%':
          - [err_erp_lenient, D1, the value 'ten' of column number does not fit int., true]
          - [err_erp_lenient, null, the load date is NULL., false]
        select count(*) from $err_erp_lenient: [[5]]
    - lenient: [[Q4, "2025-12-31", A, "9"]]
      warns: {link_kept_booking: 1 bad row}
      expect:
        select number, load_date from $link_kept_booking where entry = 'Q4': [[9, "2025-12-31 00:00:00"]]
