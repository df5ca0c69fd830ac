# Sources whose rows change after they were loaded.
vars:
  3: {vault_accept_corrections: [erp.files, erp.lists, erp.cached_lists]}

model:
  hubs:
    thing: {key: code}
    mended: {key: code}
    ahead: {key: code}
    nightly: {key: code}
    guest: {key: code}
  links:
    paid: {hubs: [thing], dependent_keys: [entry]}
    sold: {hubs: [thing], dependent_keys: [entry], effectivity: false}
  facts:
    paid: {link: paid}
    sold: {link: sold}
  sources:
    erp:
      tables:
        rewritten: &table
          loaded_at: loaded
          columns: {code: string, loaded: timestamp, text: string, number: int}
          keys: {thing: code}
          satellites: {rewritten: {parent: thing, columns: [text]}}
        kept: {<<: *table, on_correction: keep, satellites: {kept: {parent: thing, columns: [text]}}}
        mended: {<<: *table, keys: {mended: code}, satellites: {mended: {parent: mended, columns: [text]}}}
        files: {<<: *table, delivery: snapshot, satellites: {files: {parent: thing, columns: [text]}}}
        lists: {<<: *table, satellites: {lists: {parent: thing, columns: [text], multi_active: true}}}
        cached_lists: {<<: *table, stage: cached, keys: {guest: code}, satellites: {cached_lists: {parent: guest, columns: [text], multi_active: true}}}
        cached: {<<: *table, stage: cached, satellites: {cached: {parent: thing, columns: [text]}}}
        members: {<<: *table, satellites: {members: {parent: thing, columns: [text], multi_active: true}}}
        upserted: {<<: *table, delivery: upserts, satellites: {upserted: {parent: thing, columns: [text]}}}
        widened: {<<: *table, on_bad_rows: quarantine, satellites: {widened: {parent: thing, columns: [number]}}}
        derived:
          <<: *table
          derived: {shown: {sql: text, type: string}}
          satellites: {derived: {parent: thing, columns: [shown]}}
        ahead: {<<: *table, keys: {ahead: code}, satellites: {}}
        nightly: {<<: *table, delivery: snapshot, snapshot_by: day, keys: {nightly: code}, satellites: {}}
        payments:
          <<: *table
          deleted_when: number < 0
          links: {paid: {dependent_keys: [text], payload: [number]}}
          satellites: {}
        sales:
          <<: *table
          deleted_when: number < 0
          links: {sold: {dependent_keys: [text], payload: [number]}}
          satellites: {seen: {parent: thing, record_tracking: true}}
        visits: {<<: *table, satellites: {seen: {parent: thing, record_tracking: true}}}

physical:
  widened: {number: bigint}

queries:
  versions: select code, s.load_date, text from $sat_? s join $hub_thing using (thing_hk) where code <> ''
  withdrawn: select reason, load_date, instr(stored_row, '"wrong"') > 0 from $vault_withdrawn_rows where table_name = '?'

cases:
  a corrected row replaces the stored one, and later history follows:
    - rewritten: [[W1, D1, wrong], [W1, D2, B], [W2, D1, wrong], [W2, D2, wrong], [W3, D1, A]]
    - sql: ["update $rewritten set text = 'B' where text = 'wrong' and loaded < timestamp '2026-01-01 12:00:00'"]
      warns: {sat_rewritten: corrections in erp.rewritten replaced 3 stored rows}
      expect:
        versions rewritten: [[W1, D1, B], [W2, D1, B], [W2, D2, wrong], [W3, D1, A]]
        withdrawn sat_rewritten: [[correction, D1, true], [correction, D1, true], [correction, D2, false]]
  on_correction keeps the stored row, and loads the rest:
    - kept: [[K1, D1, A]]
    - sql: ["update $kept set text = 'B'"]
      kept: [[K2, D1, A]]
    - kept: [[K3, D1, A], [K1, D2, C]]
      expect: {versions kept: [[K1, D1, A], [K1, D2, C], [K2, D1, A], [K3, D1, A]]}
  a key that is mended after a failed load reaches its hub:
    - mended: [[M1, D1, A], [M1, D1, B]]
      fails: {sat_mended: key M1 has different rows}
    - sql: ["update $mended set code = 'M2' where text = 'B'"]
      expect: {"select code, text from $sat_mended join $hub_mended using (mended_hk) where code <> ''": [[M1, A], [M2, B]]}
  a snapshot with other rows asks, and then replaces the former whole:
    - files: [[F1, D1, A], [F2, D1, A], [F1, D2, A], [F2, D2, A], [F9, D2, wrong], [F1, D3, A], [F2, D3, A]]
    - sql: ["delete from $files where code <> 'F1' and day(loaded) = 2"]
      files: [[F3, D2, A]]
      fails: {sat_files: "erp.files, key F3 has another row for 2026-01-02.*corrected snapshot.*vault_accept_corrections: erp.files.*on_correction"}
    - expect:
        versions files: [[F1, D1, A], [F2, D1, A], [F2, D2, null], [F2, D3, A], [F3, D2, A], [F3, D3, null]]
  a set with other members asks, and retention that cuts through one changes nothing:
    - lists: [[L1, D1, wrong], [L2, D1, A], [L2, D1, B], [L2, D2, A], [L2, D2, B]]
    - sql: ["delete from $lists where text = 'wrong'"]
      lists: [[L1, D1, A], [L1, D1, B]]
      fails: {sat_lists: key L1 has another row.*corrected set}
    - {}
    - sql: ["delete from $lists where day(loaded) = 1 or text = 'A'"]
      lists: [[L3, D2, A]]
      expect: {versions lists: [[L1, D1, A], [L1, D1, B], [L2, D1, A], [L2, D1, B], [L3, D2, A]]}
  a cached stage asks for its sets:
    - cached_lists: [[C1, D1, wrong]]
    - sql: [delete from $cached_lists]
      cached_lists: [[C1, D1, A], [C1, D1, B]]
      fails: {stg_erp_cached_lists: key C1 has another row.*vault_accept_corrections}
    - expect:
        select text from $sat_cached_lists: [[A], [B], [null]]
        withdrawn stg_erp_cached_lists: [[correction, D1, true]]
  a cached stage lets go of a row that the source contradicts, and keeps one that has merely left:
    - cached: [[C1, D1, A], [C1, D1, wrong], [C2, D1, A]]
      fails: {sat_cached: key C1 has different rows}
    - sql: ["delete from $cached where text = 'wrong' or code = 'C2'"]
      expect: {versions cached: [[C1, D1, A], [C2, D1, A]]}
  members of a set that lie seconds apart stop the load until snapshot_by joins them:
    - members: [[S1, D1 10:00:00, A], [S1, D1 10:00:02, B]]
      fails: {sat_members: key S1 has rows dated.*within a minute.*snapshot_by}
    - edit: {sources: {erp: {tables: {members: {snapshot_by: hour}}}}}
      accept: sat_members
      expect: {versions members: [[S1, D1 10:00, A], [S1, D1 10:00, B]]}
  upserts may come out of order, but a key's row must not go back in time:
    - upserted: [[U1, D1, A], [U2, D3, A]]
    - sql: ["update $upserted set text = 'B', loaded = timestamp '2026-01-02' where code = 'U1'", "update $upserted set loaded = timestamp '2026-01-04' where code = 'U2'"]
      expect: {versions upserted: [[U1, D1, A], [U1, D2, B], [U2, D3, A]]}
    - {}
    - sql: ["update $upserted set text = 'C', loaded = timestamp '2026-01-02' where code = 'U2'"]
      fails: {sat_upserted: key U2 has a row dated 2026-01-02.*the vault has a later one}
  a quarantined row loads once its type is wide enough:
    - widened: [[N1, D1, A, 1], [N2, D1, A, 5000000000]]
    - edit: {sources: {erp: {tables: {widened: {columns: {number: bigint}}}}}}
      expect: {select number from $sat_widened where number > 0: [[1], [5000000000]]}
  an edited derived column is no correction:
    - derived: [[E1, D1, a], [E2, D1, b]]
    - edit: {sources: {erp: {tables: {derived: {derived: {shown: {sql: upper(text)}}}}}}}
    - sql: ["delete from $derived where code = 'E1'"]
      derived: [[E3, D1, c]]
      expect: {select shown from $sat_derived: [[a], [b], [C], [null]]}
  a load date far ahead is refused until it is mended:
    - ahead: [[A1, "2999-01-01"]]
      fails: {hub_ahead: "erp.ahead has rows whose load date is 2999-01-01.*Mend"}
    - sql: ["update $ahead set loaded = timestamp '2026-01-01'"]
      expect: {"select code, load_date from $hub_ahead where code <> ''": [[A1, D1]]}
  a snapshot that is written across midnight stops the load:
    - nightly: [[N1, D1 23:59:59], [N2, D2 00:00:01]]
      fails: {hub_nightly: within a minute.*snapshot_by}
    - sql: [delete from $nightly]
  a fact follows corrected and deleted transactions:
    - payments: [[P1, D1, e1, 10], [P1, D1, e2, 5]]
    - sql: ["update $payments set number = 11 where text = 'e1'"]
      payments: [[P1, D2, e2, -1]]
      expect: {select number from $fact_paid: [[11]]}
  effectivity that comes later opens the relationships that the source has lost:
    - sales: [[V1, D1, e1, 10], [V1, D1, e2, 5]]
    - sql: [delete from $sales]
      edit: {links: {sold: {effectivity: null}}}
      expect: {select number from $fact_sold: [[10], [5]]}
    - sales: [[V1, D2, e2, -1]]
      expect: {select number from $fact_sold: [[10]]}
  record tracking has a row for each table that shows a key at one moment:
    - visits: [[V1, D1]]
      expect: {"select s.record_source from $sat_seen s where s.record_source like 'erp%'": [[erp.sales], [erp.visits]]}
