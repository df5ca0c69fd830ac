# For test_plan_is_complete.py. Few tables, since each is loaded several times; an edit adds what only it needs.
model:
  hubs:
    customer: {key: customer_no}
    order: {key: order_no, prefixed: true, case_sensitive: true, integration_key: {name: order_bk}}
    employee: {key: employee_no}
  links:
    sale: {hubs: [order, customer], dependent_keys: [line]}
    reports: {hubs: {worker: employee, boss: employee, mentor: employee}, driving_key: worker}
  references:
    country: {key: code, columns: [label]}
  sources:
    erp:
      freshness: {warn_after: {count: 1, period: day}, error_after: {count: 2, period: day}}
      tables:
        customers:
          columns: {id: string, name: {type: string}, city: string, since: date, score: int, op: string, origin: string, loaded: timestamp}
          derived:
            shout: {sql: upper(name), type: string}
            is_gone: {sql: op = 'D', type: boolean}
          keys: {customer: id}
          loaded_at: loaded
          where: city <> 'New  Town'
          deleted_when: is_gone
          deduplicate_by: {column: score}
          record_source: {column: origin}
          satellites:
            customer: {parent: customer, columns: [name, city, since, shout]}
        orders:
          columns: {order_no: string, buyer: string, payer: string, line: int, amount: int, note: string, loaded: timestamp}
          keys: {order: order_no, customer: buyer}
          loaded_at: loaded
          stage: cached
          config: {schema: copies}  # so that the schema of the stage layer moves the error table alone
          links:
            sale: {payload: [amount]}
          satellites:
            notes: {parent: order, columns: [note], multi_active: true}
        staff:
          columns: {id: "decimal(4,1)", boss: string, mentor: string, title: string, step: int, loaded: timestamp, sent: timestamp}
          keys: {worker: id, boss: boss, mentor: mentor}
          loaded_at: loaded
          sequence_by: step
          links: [reports]
        countries:
          freshness: {warn_after: {count: 1, period: day}, error_after: {count: 2, period: day}}
          columns: {code: string, label: string, short: string, loaded: timestamp}
          keys: {country: code}
          loaded_at: loaded
          on_bad_rows: quarantine
    rules:
      layer: business
      tables:
        ratings:
          ref: rated
          columns: {customer_no: string, rating: int, load_date: timestamp}
          keys: {customer: customer_no}
          loaded_at: load_date
          satellites:
            rating: {parent: customer, columns: [rating]}
  pits:
    customer: {anchor: customer, satellites: [customer], start: 2026-01-01, end: 2026-01-04, keep: all}
    reports: {anchor: reports, start: 2026-01-01, end: 2026-01-04, keep: all}
  bridges:
    chain: {anchor: reports, path: [{link: reports, from: worker, to: boss, via: boss}]}
  hierarchies:
    staff: {link: reports, child: worker, parent: boss}
  composites:
    rated:
      sql: select customer_no, 1 as rating, load_date from {{ ref('hub_customer') }} where record_source <> 'SYSTEM'
      columns: {rating: {type: int}}
  dimensions:
    customer: {hub: customer, satellites: [customer], derived: {one: {sql: "1", type: int}}}
    other: {hub: order}
  facts:
    sale: {link: sale, derived: {one: {sql: "1", type: int}}}
    other: {link: reports}
    reports: {link: reports}
    chain: {link: reports}
  outputs:
    report: {sql: select 1 as one, columns: {one: {type: int}}}

# What `settings.extends` reads.
shared:
  settings: {schemas: {raw: silver}}

# Each filter, delete condition and ordering has a row that it decides.
rows:
  customers:
    - [c1, Ann, Oslo, 2025-01-01, 9, I, web, D1 08:00:00]
    - [c1, Anne, Oslo, 2025-01-01, 10, I, web, D1 08:00:00]
    - [c2, " Bo ", Rome, 2025-02-01, 1, I, shop, D1 08:00:00]
    - [c3, Cy, "New  Town", 2025-03-01, 1, I, shop, D1 08:00:00]
    - [c1, Anne, Bern, 2024-01-01, 1, U, web, D2 08:00:00]
    - [c2, " Bo ", Rome, 2025-02-01, 1, D, shop, D3 08:00:00]
  orders:
    - [o1, c1, c2, 1, 10, fragile, D1]
    - [o1, c1, c2, 2, 20, heavy, D1]
    - [o|2, c2, c1, 1, 30, late, D2]
  staff:
    - [1.5, "2", "3", clerk, 1, D1, D2]
    - [2, "3", "3", head, 1, D1, D2]
    - [1.5, "3", "2", clerk, 2, D2, D3]
  countries:
    - [NO, Norway, Nor, D1]
    - [IT, Italy, Ita, D1]
    - [IT, Italia, Ita, D2]
    - [CH, Switzerland, Swi, null]

# An edit sets the value at a path, and null removes it. Further paths are only for what a valid model then needs.
# `before` changes the model that the edit starts from. If plan does not report such an edit, it costs three more dbt runs.
edits:
  # Settings
  - settings.extends: ../shared.yml
  - settings.schemas.raw: silver
  - settings.schemas.business: gold
  - settings.schemas.stage: bronze
  - settings.schemas.mart: marts
  - settings.result_views: true
  - settings.loader_is_exempt: true
  - settings.job_trigger: true
  - settings.config.raw: {schema: silver}
  - settings.config.business: {tags: [new]}
  - settings.constraints.unique_keys: false
  - settings.constraints.foreign_keys: false
  - settings.constraints.rely: true
  - settings.defaults.stage: cached
  - settings.defaults.on_bad_rows: quarantine
  - settings.defaults.views: [current]
  - settings.personal_data.tags: {pii: "yes"}
  - settings.personal_data.masks: {string: main.masks.text, date: main.masks.day, int: main.masks.number, bigint: main.masks.number}
  - settings.integration_keys.enabled: true
  - settings.integration_keys.name: "{table}_key"
  - settings.integration_keys.separator: "~"
  - settings.integration_keys.prefix: true
  - settings.integration_keys.width: 40
  - settings.integration_keys.foreign: true
  - settings.hashing.profile: automate_dv
  - settings.hashing.algorithm: md5
  - settings.hashing.storage: text
  - settings.hashing.upper_case_keys: false
  - settings.hashing.upper_case_payload: true
  - settings.hashing.trim_payload: true
  - settings.hashing.separator: "~"
  - settings.hashing.null_token: "?"
  - settings.ghosts.enabled: false
  - settings.ghosts.satellites: false
  - settings.ghosts.payload: sentinel
  - settings.ghosts.values.city: nowhere
  - settings.ghosts.values.employee_no: nobody
  - settings.ghosts.load_date: 1900-01-01
  - settings.ghosts.record_source: GHOST

  # Names
  - settings.naming.stage: s_{source}_{table}
  - settings.naming.errors: e_{source}_{table}
  - settings.naming.hub: h_{name}
  - settings.naming.link: l_{name}
  - settings.naming.satellite: s_{name}
  - settings.naming.effectivity: "{name}_status"
  - settings.naming.reference: r_{name}
  - settings.naming.pit: p_{name}
  - settings.naming.bridge: b_{name}
  - settings.naming.hierarchy: tree_{name}
  - settings.naming.same_as: masters_{name}
    before: &folding {dimensions.staff: {hub: employee, same_as: {link: reports, master: boss, duplicate: worker}}}
  - settings.naming.surrogate_key: sk_{name}
  - settings.naming.dimension: d_{name}
  - settings.naming.fact: f_{name}
  - settings.naming.current_view: "{model}_now"
  - settings.naming.history_view: "{model}_ever"
  - settings.naming.result_view: r_{kind}_{name}
  - settings.naming.primary_key: "{model}_pk"
  - settings.naming.unique_key: "{model}_uc"
  - settings.naming.foreign_key: "{model}_{name}_fk"
  - settings.naming.hash_key: hk_{name}
  - settings.naming.role_key: hk_{name}
  - settings.naming.pit_key: hk_{model}
  - settings.naming.load_date: ldts
  - settings.naming.record_source: rsrc
  - settings.naming.hashdiff: hd
  - settings.naming.is_deleted: is_ended
  - settings.naming.load_sequence: step_no
  - settings.naming.member_no: member
  - settings.naming.key_prefix: tenant
  - settings.naming.snapshot_date: as_of
  - settings.naming.snapshot_end: until
  - settings.naming.valid_from: began
  - settings.naming.valid_to: ended
  - settings.naming.is_current: is_latest
  - settings.naming.max_length: 30

  # Hubs
  - hubs.city: {key: city}
    sources.erp.tables.customers.keys.city: city
  - hubs.employee.description: New
  - hubs.employee.meta: {owner: sales}
  - hubs.employee.data_tests: [{not_null: {arguments: {column_name: record_source}}}]
  - hubs.employee.group: core
  - hubs.employee.config.alias: other
  - hubs.employee.constraints.unique_keys: false
  - hubs.employee.constraints.foreign_keys: false
  - hubs.employee.constraints.rely: true
  - hubs.employee.renamed_from: former_hubs
  - hubs.employee.key: staff_no
  - hubs.employee.case_sensitive: true
  - hubs.employee.prefixed: true
  - hubs.customer.erase_follows: [sale]
  - hubs.customer.views: [current]
  - hubs.employee.integration_key: {name: employee_bk}
  - hubs.order.integration_key.name: order_text
  - hubs.order.integration_key.separator: "~"
  - hubs.order.integration_key.width: 20
  - hubs.order.integration_key.foreign: true
  - hubs.customer.hash_key: customer_pk
  - hubs.order.take_over: {columns: {load_date: ldts}}
  - hubs.customer.take_over.columns: {record_source: rsrc}

  # Links
  - links.pair: {hubs: [worker, boss]}
    sources.erp.tables.staff.links: [reports, pair]
  - links.sale.description: New
  - links.sale.meta: {owner: sales}
  - links.sale.data_tests: [{not_null: {arguments: {column_name: record_source}}}]
  - links.sale.group: core
  - links.sale.config.alias: other
  - links.sale.constraints.unique_keys: false
  - links.sale.constraints.foreign_keys: false
  - links.sale.constraints.rely: true
  - links.sale.renamed_from: former_links
  - links.sale.hubs: [customer, order]
  - links.sale.dependent_keys: {line: int}
  - links.reports.driving_key: [worker, mentor]
  - links.sale.effectivity: true
  - links.sale.views: [current]
  - links.sale.hash_key: sale_pk
  - links.sale.role_keys: {customer: buyer_pk}
  - links.sale.needs_all_hubs: true
  - links.reports.effectivity_satellite.name: reporting
  - links.reports.effectivity_satellite.config: {alias: other}
  - sources.erp.tables.orders.links.sale.hashed: [order_no, line]
  - links.reports.take_over: {columns: {load_date: ldts}}
  - links.sale.take_over.columns: {record_source: rsrc}
  - links.sale.effectivity_satellite.take_over: true
  - links.reports.effectivity_satellite.take_over.columns: {record_source: rsrc}
  - links.reports.effectivity_satellite.take_over.deleted_when: not is_active

  # References
  - references.city: {key: city}
    sources.erp.tables.customers.keys.city: city
  - references.country.description: New
  - references.country.meta: {owner: sales}
  - references.country.data_tests: [{not_null: {arguments: {column_name: record_source}}}]
  - references.country.group: core
  - references.country.config.alias: other
  - references.country.constraints.unique_keys: false
  - references.country.constraints.foreign_keys: false
  - references.country.constraints.rely: true
  - references.country.renamed_from: former_references
  - references.country.key: iso
  - references.country.case_sensitive: true
  - references.country.columns: [label, short]
  - references.city.take_over: {columns: {load_date: ldts}}
    references.city.key: city
    sources.erp.tables.customers.keys.city: city
  - references.country.take_over.columns: {record_source: rsrc}

  # Sources
  - sources.crm: {tables: {leads: {columns: {id: string}, keys: {customer: id}}}}
  - sources.erp.description: New
  - sources.erp.meta: {owner: sales}
  - sources.erp.loader_is_exempt: true
  - sources.erp.tables.leads: {columns: {id: string}, keys: {customer: id}}
  - sources.erp.freshness.filter: loaded is not null
  - sources.erp.freshness.warn_after.count: 5
  - sources.erp.freshness.warn_after.period: hour
  - sources.erp.freshness.error_after.count: 5
  - sources.erp.freshness.error_after.period: hour
  - sources.erp.catalog: other
  - sources.erp.schema: other
  - sources.erp.layer: business
  - sources.erp.key_prefix: other
  # The hub keeps its keys' letter case.
  - sources.erp.key_prefix: ERP

  # Source tables
  - sources.erp.tables.customers.description: New
  - sources.erp.tables.customers.meta: {owner: sales}
  - sources.erp.tables.customers.data_tests: [{not_null: {arguments: {column_name: record_source}}}]
  - sources.erp.tables.customers.loader_is_exempt: true
  - sources.erp.tables.countries.freshness.filter: loaded is not null
  - sources.erp.tables.countries.freshness.warn_after.count: 5
  - sources.erp.tables.countries.freshness.warn_after.period: hour
  - sources.erp.tables.countries.freshness.error_after.count: 5
  - sources.erp.tables.countries.freshness.error_after.period: hour
  - sources.erp.tables.customers.group: core
  - sources.erp.tables.customers.config.alias: other
  - sources.erp.tables.orders.config.alias: other
  - sources.erp.tables.customers.columns.name.description: New
  - sources.erp.tables.customers.columns.name.meta: {owner: sales}
  - sources.erp.tables.customers.columns.name.data_tests: [not_null]
  - sources.erp.tables.customers.columns.name.type: int
  - sources.erp.tables.customers.columns.name.personal: true
  - sources.erp.tables.staff.columns.title: null
  # None of these columns is stored as it is, yet each decides what is.
  - sources.erp.tables.customers.columns.score: string
  - sources.erp.tables.customers.columns.loaded: date
  - sources.erp.tables.staff.columns.id: int
  - sources.erp.tables.countries.columns.short: null
  - sources.erp.tables.customers.derived.spare: {sql: "1", type: int}
  - sources.erp.tables.customers.derived.shout.description: New
  - sources.erp.tables.customers.derived.shout.meta: {owner: sales}
  - sources.erp.tables.customers.derived.shout.data_tests: [not_null]
  - sources.erp.tables.customers.derived.shout.type: int
  - sources.erp.tables.customers.derived.shout.personal: true
  - sources.erp.tables.customers.derived.shout.sql: lower(name)
  - sources.erp.tables.customers.derived.is_gone.sql: op = 'U'
  - sources.erp.tables.orders.keys.customer: payer
  - sources.erp.tables.customers.links: {reports: {keys: {worker: id, boss: name, mentor: city}}}
  - sources.erp.tables.orders.links.sale.keys: {customer: payer}
  - sources.erp.tables.orders.links.sale.dependent_keys: [amount]
  - sources.erp.tables.orders.links.sale.payload: {amount: line}
  - sources.erp.tables.orders.links.sale.0.payload: {amount: line}
    before: {sources.erp.tables.orders.links.sale: [{payload: [amount]}, {keys: {customer: payer}, payload: [amount]}]}
  - sources.erp.tables.staff.satellites.employee: {parent: worker, columns: [title]}
  - sources.erp.tables.countries.references.country: {label: short}
  - sources.erp.tables.staff.loaded_at: sent
  - sources.erp.tables.customers.delivery: snapshot
  - sources.erp.tables.customers.snapshot_by: day
  - sources.erp.tables.orders.snapshot_by: loaded
  - sources.erp.tables.customers.on_correction: keep
  - sources.erp.tables.customers.append_only: true
  - sources.erp.tables.customers.deleted_when: op = 'U'
  - sources.erp.tables.customers.sequence_by: score
  - sources.erp.tables.customers.deduplicate_by: null
  - sources.erp.tables.customers.deduplicate_by.column: name
  - sources.erp.tables.customers.deduplicate_by.order: asc
  - sources.erp.tables.staff.record_source: HR
  - sources.erp.tables.staff.record_source: H  R
    before: {sources.erp.tables.staff.record_source: H R}
  - sources.erp.tables.customers.record_source.column: city
  - sources.erp.tables.orders.key_prefix: other
  - sources.erp.tables.customers.where: city <> 'Rome'
  - sources.erp.tables.customers.where: city <> 'New Town'
  - sources.erp.tables.customers.on_bad_rows: quarantine
  - sources.erp.tables.customers.stage: cached
  - sources.erp.tables.customers.identifier: other
  - sources.erp.tables.customers.schema: other
  - sources.erp.tables.customers.ref: other
  - sources.erp.tables.customers.sql: select * from other
  - sources.erp.tables.customers.file: customers.csv
  - sources.erp.tables.staff.retired: true

  # Satellites
  - sources.erp.tables.customers.satellites.customer.description: New
  - sources.erp.tables.customers.satellites.customer.meta: {owner: sales}
  - sources.erp.tables.customers.satellites.customer.data_tests: [{not_null: {arguments: {column_name: record_source}}}]
  - sources.erp.tables.customers.satellites.customer.group: core
  - sources.erp.tables.customers.satellites.customer.config.alias: other
  - sources.erp.tables.customers.satellites.customer.constraints.unique_keys: false
  - sources.erp.tables.customers.satellites.customer.constraints.foreign_keys: false
  - sources.erp.tables.customers.satellites.customer.constraints.rely: true
  - sources.erp.tables.customers.satellites.customer.renamed_from: former_satellites
  - sources.erp.tables.orders.satellites.notes.parent: customer
  - sources.erp.tables.customers.satellites.customer.columns: {name: city, city: name, since: since, shout: shout}
  # This profile hashes the columns in their order.
  - sources.erp.tables.customers.satellites.customer.columns: [city, name, since, shout]
    before: {settings.hashing.profile: datavault4dbt_2}
  - sources.erp.tables.customers.satellites.customer.columns: [city, name, since, shout]
  - sources.erp.tables.customers.satellites.customer.all_except: [is_gone]
  - sources.erp.tables.countries.columns.long: string
    before: {sources.erp.tables.countries.on_bad_rows: fail, sources.erp.tables.countries.satellites.labels: {parent: country, all_except: []}}
  - sources.erp.tables.customers.satellites.customer.ignore_changes: [city]
  - sources.erp.tables.customers.satellites.customer.multi_active: true
  - sources.erp.tables.customers.satellites.customer.history: first
  - sources.erp.tables.customers.satellites.customer.record_tracking: true
    before: {sources.erp.tables.customers.satellites.customer.columns: []}
  - sources.erp.tables.customers.satellites.customer.effective_from: since
  - sources.erp.tables.customers.satellites.customer.views: [history]
  - sources.erp.tables.customers.satellites.customer.personal: [city]
  - sources.erp.tables.customers.satellites.customer.renamed_columns: {city: town}
  - sources.erp.tables.customers.satellites.customer.retired_columns: {fax: string}
  - sources.erp.tables.customers.satellites.customer.hashdiff: customer_hd
  - sources.erp.tables.customers.satellites.customer.hashed: [id, name, city, since, shout]
  - sources.rules.tables.ratings.satellites.rating.take_over: true
  - sources.erp.tables.customers.satellites.customer.take_over.columns: {record_source: rsrc}
  - sources.erp.tables.customers.satellites.customer.take_over.deleted_when: not is_active

  # PITs
  - pits.order: {anchor: order}
  - pits.customer.description: New
  - pits.customer.meta: {owner: sales}
  - pits.customer.data_tests: [{not_null: {arguments: {column_name: record_source}}}]
  - pits.customer.group: core
  - pits.customer.config.alias: other
  - pits.customer.constraints.unique_keys: false
  - pits.customer.constraints.foreign_keys: false
  - pits.customer.constraints.rely: true
  - pits.customer.renamed_from: former_pits
  - pits.customer.anchor: order
    before: {pits.customer.satellites: []}
  - pits.customer.every: week
  - pits.customer.at: "06:00"
  - pits.customer.mandatory: [customer]
  - pits.customer.start: 2026-01-02
  - pits.customer.end: 2026-01-03
  - pits.customer.keep: {month: 1}
  - pits.customer.rebuild: true
  - pits.customer.pointers: {customer: [customer_pk, customer_ldts]}
  - pits.customer.satellites: [customer, rating]

  # Bridges
  - bridges.sales: {anchor: sale}
  - bridges.chain.description: New
  - bridges.chain.meta: {owner: sales}
  - bridges.chain.data_tests: [{not_null: {arguments: {column_name: record_source}}}]
  - bridges.chain.group: core
  - bridges.chain.config.alias: other
  - bridges.chain.constraints.unique_keys: false
  - bridges.chain.constraints.foreign_keys: false
  - bridges.chain.constraints.rely: true
  - bridges.chain.renamed_from: former_bridges
  - bridges.chain.anchor: order
    before: {bridges.chain: {anchor: customer, path: [sale]}}
  - bridges.chain.every: day
  - bridges.chain.start: 2026-01-02
    before: {bridges.chain.every: day}
  - bridges.chain.at: "06:00"
    before: {bridges.chain.every: day}
  - bridges.chain.end: 2026-01-03
    before: {bridges.chain.every: day}
  - bridges.chain.keep: {month: 1}
    before: {bridges.chain.every: day}
  - bridges.chain.rebuild: true
  - bridges.chain.path: []
  - bridges.chain.path.0.link: deputy
    before: &deputy {links.deputy: {hubs: [worker, boss]}, sources.erp.tables.staff.links: [reports, deputy]}
  - bridges.chain.path.0.from: mentor
  - bridges.chain.path.0.to: mentor
  - bridges.chain.path.0.via: mentor
  - bridges.chain.path.0.as: up

  # Hierarchies
  - hierarchies.mentors: {link: reports, child: worker, parent: mentor}
  - hierarchies.staff.description: New
  - hierarchies.staff.meta: {owner: sales}
  - hierarchies.staff.data_tests: [{not_null: {arguments: {column_name: record_source}}}]
  - hierarchies.staff.group: core
  - hierarchies.staff.config.alias: other
  - hierarchies.staff.link: deputy
    before: *deputy
  - hierarchies.staff.child: mentor
  - hierarchies.staff.parent: mentor

  # Composites. A satellite is loaded from this one.
  - composites.spare: {sql: select 1 as one}
  - composites.rated.description: New
  - composites.rated.meta: {owner: sales}
  - composites.rated.data_tests: [{not_null: {arguments: {column_name: record_source}}}]
  - composites.rated.group: core
  - composites.rated.config.tags: [new]
  - composites.rated.sql: select customer_no, 2 as rating, load_date from {{ ref('hub_customer') }} where record_source <> 'SYSTEM'
  - composites.rated.columns.customer_no: string
  - composites.rated.stage: cached
  - composites.rated.columns.rating.description: New
  - composites.rated.columns.rating.meta: {owner: sales}
  - composites.rated.columns.rating.data_tests: [not_null]
  - composites.rated.columns.rating.type: bigint
  - composites.rated.columns.rating.personal: true

  # Dimensions
  - dimensions.employee: {hub: employee}
  - dimensions.customer.description: New
  - dimensions.customer.meta: {owner: sales}
  - dimensions.customer.data_tests: [{not_null: {arguments: {column_name: record_source}}}]
  - dimensions.customer.group: core
  - dimensions.customer.config.tags: [new]
  - dimensions.customer.satellites: {customer: [name]}
  - dimensions.customer.derived.two: {sql: "2", type: int}
  - dimensions.customer.pit: customer
  - dimensions.customer.stage: cached
  - dimensions.other.hub: employee
  - dimensions.customer.constraints.unique_keys: false
  - dimensions.customer.constraints.foreign_keys: false
  - dimensions.customer.constraints.rely: true
  - dimensions.staff.same_as: {link: reports, master: boss, duplicate: worker}
    before: {dimensions.staff: {hub: employee}}
  - dimensions.staff.same_as.link: deputy
    before: {<<: [*folding, *deputy]}
  - dimensions.staff.same_as.master: mentor
    before: *folding
  - dimensions.staff.same_as.duplicate: mentor
    before: *folding
  - dimensions.customer.derived.one.description: New
  - dimensions.customer.derived.one.meta: {owner: sales}
  - dimensions.customer.derived.one.data_tests: [not_null]
  - dimensions.customer.derived.one.type: bigint
  - dimensions.customer.derived.one.personal: true
  - dimensions.customer.derived.one.sql: "2"
  # A satellite can be loaded from a mart too.
  - dimensions.other.derived.rating.sql: "2"
    before:
      dimensions.other.derived: {rating: {sql: "1", type: int}}
      composites.rated.sql: select order_no as customer_no, rating, timestamp '2026-01-01' as load_date from {{ ref('dim_other') }} where order_no like 'o%'
      sources.rules.tables.ratings.on_correction: replace

  # Facts
  - facts.spare: {link: reports}
  - facts.sale.description: New
  - facts.sale.meta: {owner: sales}
  - facts.sale.data_tests: [{not_null: {arguments: {column_name: record_source}}}]
  - facts.sale.group: core
  - facts.sale.config.tags: [new]
  - facts.sale.satellites: [customer]
  - facts.sale.derived.two: {sql: "2", type: int}
  - facts.sale.stage: cached
  - facts.reports.pit: reports
  - facts.other.link: sale
  - facts.chain.bridge: chain
    facts.chain.link: null
  - facts.sale.derived.one.description: New
  - facts.sale.derived.one.meta: {owner: sales}
  - facts.sale.derived.one.data_tests: [not_null]
  - facts.sale.derived.one.type: bigint
  - facts.sale.derived.one.personal: true
  - facts.sale.derived.one.sql: "2"
  - facts.sale.constraints.unique_keys: false
  - facts.sale.constraints.foreign_keys: false
  - facts.sale.constraints.rely: true

  # The stars that a satellite is loaded from
  - dimensions.buyer.history: all
    before: &star
      dimensions.buyer: {hub: customer, satellites: [customer], lookups: {land: {reference: country, by: city}}}
      dimensions.past: {hub: customer, satellites: [customer], history: all}
      dimensions.earlier: {hub: customer, satellites: [customer], history: all}
      dimensions.staff: {hub: employee, lookups: {boss: {link: reports}}}
      dimensions.day: {calendar: {start: 2026-01-01, end: 2026-01-31}}
      facts.buyers:
        hub: customer
        satellites: [customer]
        lookups: {land: {reference: country, by: city}}
        dimensions: {past: {as_of: since}, day: {on: since}}
      facts.staff: {link: reports, lookups: {top: {link: reports, via: boss, to: boss}}, dimensions: {staff: {via: boss}}}
      facts.staffing: {hub: employee}
      links.deputy: {hubs: [worker, boss], driving_key: worker}
      references.region: {key: code, columns: [label]}
      sources.erp.tables.countries.keys.region: code
      sources.erp.tables.staff.links: [reports, deputy]
      composites.rated.sql: >-
        select * from {{ ref('dim_buyer') }}, {{ ref('dim_staff') }}, {{ ref('fact_buyers') }},
        {{ ref('fact_staff') }}, {{ ref('fact_staffing') }}
  - dimensions.past.track: [city]
    before: *star
  - dimensions.buyer.prefer: {city: [customer]}
    before: *star
  - dimensions.day.calendar: {start: 2025-01-01, end: 2025-12-31}
    before: *star
  - dimensions.day.calendar.start: 2026-01-02
    before: *star
  - dimensions.day.calendar.end: 2026-01-30
    before: *star
  - dimensions.buyer.lookups.origin: {reference: country, by: name}
    before: *star
  - dimensions.buyer.lookups.land.reference: region
    before: *star
  - dimensions.buyer.lookups.land.by: [name]
    before: *star
  - dimensions.buyer.lookups.land.columns: {text: label}
    before: *star
  - dimensions.staff.lookups.boss.link: deputy
    before: *star
  - dimensions.staff.lookups.boss.to: mentor
    before: *star
  - facts.staffing.hub: order
    before: *star
  - facts.buyers.lookups.origin: {reference: country, by: name}
    before: *star
  - facts.buyers.lookups.land.reference: region
    before: *star
  - facts.buyers.lookups.land.by: [name]
    before: *star
  - facts.buyers.lookups.land.columns: {text: label}
    before: *star
  - facts.staff.lookups.top.link: deputy
    before: *star
  - facts.staff.lookups.top.via: mentor
    before: *star
  - facts.staff.lookups.top.to: mentor
    before: *star
  - facts.buyers.dimensions.again: {dimension: day, on: since}
    before: *star
  - facts.buyers.dimensions.past.dimension: earlier
    before: *star
  - facts.buyers.dimensions.past.as_of: load_date
    before: *star
  - facts.buyers.dimensions.day.on: load_date
    before: *star
  - dimensions.staff.lookups.above.via: mentor
    before: {<<: *star, dimensions.staff: {hub: employee, lookups: {boss: {link: reports}, mentor: {link: reports}, above: {link: deputy, via: boss}}}}
  - facts.staff.dimensions.staff.via: mentor
    before: {<<: *star, dimensions.staff: {hub: employee, history: all}, facts.staff: {link: reports, dimensions: {staff: {via: boss, as_of: load_date}}}}

  # Outputs
  - outputs.extra: {sql: select 1 as one}
  - outputs.report.description: New
  - outputs.report.meta: {owner: sales}
  - outputs.report.data_tests: [{not_null: {arguments: {column_name: record_source}}}]
  - outputs.report.group: core
  - outputs.report.config.tags: [new]
  - outputs.report.sql: select 2 as one, 3 as two
  - outputs.report.columns.two: int
  - outputs.report.stage: cached
  - outputs.report.columns.one.description: New
  - outputs.report.columns.one.meta: {owner: sales}
  - outputs.report.columns.one.data_tests: [not_null]
  - outputs.report.columns.one.type: bigint
  - outputs.report.columns.one.personal: true
