# What happens to sources, targets and models over the years.
vars:
  4: {vault_reread: true}

model:
  hubs:
    thing: {key: code}
  sources:
    erp:
      tables:
        emptied: &table
          loaded_at: loaded
          columns: {code: string, loaded: timestamp, text: string}
          keys: {thing: code}
          satellites: {emptied: {parent: thing, columns: [text]}}
        upserted: {<<: *table, satellites: {upserted: {parent: thing, columns: [text]}}}
        grown: {<<: *table, satellites: {grown: {parent: thing, columns: [text]}}}
        reloaded: {<<: *table, delivery: snapshot, satellites: {reloaded: {parent: thing, columns: [text]}}}
        cached: {<<: *table, stage: cached, satellites: {}}
        clockless:
          delivery: snapshot
          columns: {code: string, text: string}
          keys: {thing: code}
          satellites: {clockless: {parent: thing, columns: [text]}}

queries:
  versions: select code, s.load_date, text from $sat_? s join $hub_thing using (thing_hk) where code <> ''
  grown: select code, s.load_date, text, email from $sat_grown s join $hub_thing using (thing_hk) where code <> ''
  clockless: select code, text, is_deleted, s.load_date > timestamp '2026-06-01' from $sat_clockless s join $hub_thing using (thing_hk) where code <> ''

cases:
  a target that was emptied or dropped loads again, with one ghost:
    - emptied: [[E1, D1, A]]
    - sql: [delete from $sat_emptied]
      expect: &again {select text from $sat_emptied: [[A], [null]]}
    - sql: [drop table $sat_emptied]
      expect: *again
  a source that is upserted in place loses the vault nothing:
    - upserted: [[U1, D1, A], [U2, D1, A]]
    - sql: ["update $upserted set text = 'B', loaded = timestamp '2026-01-02' where code = 'U1'"]
    - sql: [delete from $upserted where code = 'U2']
      upserted: [[U3, D1, C]]
    - expect: {versions upserted: [[U1, D1, A], [U1, D2, B], [U2, D1, A], [U3, D1, C]]}
  a snapshot that is truncated and reloaded, emptied or partly purged deletes only what is gone:
    - reloaded: [[R1, D1, A], [R2, D1, A], [R3, D1, A]]
    - sql: [delete from $reloaded]
      reloaded: [[R1, D2, A], [R3, D2, A]]
    - sql: [delete from $reloaded where code = 'R3']
    - sql: [delete from $reloaded]
      expect: {versions reloaded: [[R1, D1, A], [R2, D1, A], [R3, D1, A], [R2, D2, null]]}
  an added column counts from the next delivery, also after a re-read:
    - grown: [[G1, D1, A], [G2, D1, A], [G1, D2, A]]
    - edit: {sources: {erp: {tables: {grown: {columns: {email: string}, satellites: {grown: {columns: [text, email]}}}}}}}
      sql: ["update $grown set email = 'old'"]
      grown: [[G1, D3, A, e1], [G2, D3, A, null], [G3, D3, A, e3]]
      expect: &grown {grown: [[G1, D1, A, null], [G2, D1, A, null], [G1, D3, A, e1], [G3, D3, A, e3]]}
    -
    - expect: *grown
  a cached stage outlives its source, and feeds satellites and keys that come later:
    - cached: [[C1, D1, A], [C1, D1, A]]
    - sql: [delete from $cached]
      cached: [[C1, D2, B]]
    - edit:
        hubs: {word: {key: word}}
        sources: {erp: {tables: {cached: {columns: {size: int}, keys: {word: text}, satellites: {later: {parent: thing, columns: [text, size]}}}}}}
      sql: [update $cached set size = 7]
    - expect:
        select s.load_date, text, size from $sat_later s where text <> '': [[D1, A, null], [D2, B, 7]]
        select word, load_date from $hub_word where word <> '': [[A, D1], [B, D2]]
        select count(*) from $stg_erp_cached: [[2]]
  a table without a load date is dated by the run, and an empty one deletes nothing:
    - clockless: [[N1, A], [N2, A]]
    - expect: {clockless: [[N1, A, false, true], [N2, A, false, true]]}
    - sql: [delete from $clockless]
    - clockless: [[N1, B]]
      expect: {clockless: [[N1, A, false, true], [N2, A, false, true], [N1, B, false, true], [N2, null, true, true]]}
