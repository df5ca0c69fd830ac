# Every source table has the same columns; the test adds them.
hubs:
  thing: {key: code}
  partner: {key: code}
  item: {key: code, views: [current, history]}

references:
  label: {key: code, columns: [value]}

links:
  driven: {hubs: [thing, partner], driving_key: thing}
  sequenced: {hubs: [thing, partner], driving_key: thing}
  deduplicated: {hubs: [thing, partner], driving_key: thing}
  listed: {hubs: [thing, partner], driving_key: thing}
  member: {hubs: [thing, partner], effectivity: true}
  line: {hubs: [thing, partner]}
  doubtful: {hubs: [thing, partner], driving_key: thing}

pits:
  daily: {anchor: item, every: day, start: 2026-01-01, end: 2026-01-06}
  changes: {anchor: item, every: change}

bridges:
  now: {anchor: thing, path: [driven]}
  then: {anchor: thing, path: [driven], every: day, start: 2026-01-01, end: 2026-01-06}

dimensions:
  now: {hub: thing, satellites: {dated: [value]}}
  thing:
    hub: thing
    history: all
    satellites: {dated: [value, since], doubtful: {loaded_value: value}}
    lookups: {partner: {link: driven}}
    track: [value, loaded_value, partner]
  steps: {hub: thing, history: all, satellites: {dated_steps: [value]}}

facts:
  days: {bridge: then, dimensions: {thing: {as_of: snapshot_date}}}

sources:
  feed:
    tables:
      plain_a: &plain
        deleted_when: deleted
        keys: {item: code, label: code}
        satellites:
          plain: {parent: item, columns: [value, noise], ignore_changes: [noise], views: [current, history]}
      plain_b: *plain
      doubtful:
        deleted_when: deleted
        on_bad_rows: quarantine
        keys: {thing: code}
        satellites:
          doubtful: {parent: thing, columns: [value]}
          doubtful_set: {parent: thing, columns: [partner, value], multi_active: true}
      sequenced:
        deleted_when: deleted
        sequence_by: sequence
        derived: &since
          since:
            type: timestamp
            sql: >-
              case partner || value
              when 'P1' then timestamp '2026-01-01' when 'P2' then timestamp '2026-01-03'
              when 'Q1' then timestamp '2026-01-04' when 'Q2' then timestamp '2026-01-05'
              when 'R1' then timestamp '2026-01-08' when 'R2' then timestamp '9999-12-31' end
        keys: {thing: code, item: code, partner: partner}
        links: [sequenced]
        satellites:
          sequenced: {parent: item, columns: [value]}
          dated_steps: &dated {parent: thing, columns: [value], effective_from: since, views: [current, history]}
          own_hash: {parent: thing, columns: [value], hashed: [value, deleted], hashdiff: checksum}
          first: {parent: thing, columns: [value], history: first}
          latest: {parent: thing, columns: [value], history: latest}
          tracked: {parent: thing, record_tracking: true}
      deduplicated:
        deleted_when: deleted
        deduplicate_by: sequence
        stage: cached
        derived: *since
        keys: {thing: code, partner: partner}
        links: [deduplicated]
        satellites:
          deduplicated: {parent: thing, columns: [value]}
          dated: *dated
          deduplicated_set: {parent: thing, columns: [partner, value], multi_active: true}
      snapshot:
        delivery: snapshot
        derived: *since
        keys: {thing: code, item: code, partner: partner}
        links: [listed]
        satellites:
          snapshot: {parent: item, columns: [value]}
          dated_snapshot: *dated
          snapshot_own_hash: {parent: thing, columns: [value], hashed: [value]}
          snapshot_latest: {parent: thing, columns: [value], history: latest}
      doubtful_snapshot:
        delivery: snapshot
        on_bad_rows: quarantine
        keys: {thing: code}
        satellites:
          doubtful_snapshot: {parent: thing, columns: [value]}
      sequenced_snapshot:
        delivery: snapshot
        sequence_by: sequence
        keys: {thing: code}
        satellites:
          sequenced_snapshot: {parent: thing, columns: [value]}
      sets:
        deleted_when: deleted
        keys: {item: code}
        satellites:
          sets: {parent: item, columns: [partner, value], multi_active: true}
      set_snapshot:
        delivery: snapshot
        snapshot_by: day
        keys: {thing: code, partner: partner}
        links: [member]
        satellites:
          set_snapshot: {parent: thing, columns: [partner, value], multi_active: true}
      driven_a: &driven
        deleted_when: deleted
        keys: {thing: code, partner: partner}
        links: [driven]
      driven_b: *driven
      lines:
        deleted_when: deleted
        keys: {thing: code, partner: partner}
        satellites:
          line: {parent: line, columns: [value]}
      doubtful_driven:
        on_bad_rows: quarantine
        keys: {thing: code, partner: partner}
        links: [doubtful]
