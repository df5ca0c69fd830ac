# Every source table has the same columns; the test adds them.
hubs:
  thing: {key: code}
  partner: {key: code}
  item: {key: code}

references:
  label: {key: code, columns: [value]}

links:
  driven: {hubs: [thing, partner], driving_key: thing}
  paid: {hubs: [thing, partner]}

pits:
  daily: {anchor: item, every: day, start: 2026-01-01, end: 2026-01-06}

bridges:
  now: {anchor: thing, path: [driven]}

sources:
  feed:
    tables:
      plain:
        deleted_when: deleted
        keys: {item: code}
        satellites:
          plain: {parent: item, columns: [value]}
          latest: {parent: item, columns: [value], history: latest}
      cached: {deleted_when: deleted, stage: cached, keys: {thing: code}, satellites: {cached: {parent: thing, columns: [value]}}}
      queried: {keys: {thing: code, label: code}, satellites: {queried: {parent: thing, columns: [value]}}}
      upserted: {delivery: upserts, deleted_when: deleted, keys: {thing: code}, satellites: {upserted: {parent: thing, columns: [value]}}}
      ranked: {deduplicate_by: sequence, keys: {thing: code}, satellites: {ranked: {parent: thing, columns: [value]}}}
      sets: {keys: {thing: code}, satellites: {sets: {parent: thing, columns: [partner, value], multi_active: true}}}
      cached_sets:
        stage: cached
        keys: {thing: code}
        satellites: {cached_sets: {parent: thing, columns: [partner, value], multi_active: true}}
      parts:
        on_correction: keep
        keys: {thing: code}
        satellites: {parts: {parent: thing, columns: [partner, value], multi_active: true}}
      snapshot: {delivery: snapshot, keys: {thing: code}, satellites: {snapshot: {parent: thing, columns: [value]}}}
      cached_snapshot:
        delivery: snapshot
        snapshot_by: day
        stage: cached
        keys: {thing: code}
        satellites: {cached_snapshot: {parent: thing, columns: [value]}}
      driven: {keys: {thing: code, partner: partner}, links: [driven]}
      paid: {keys: {thing: code, partner: partner}, links: {paid: {payload: [value]}}}
