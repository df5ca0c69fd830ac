# Each case edits the sound model (old text, new text, ...) and gives the one error that must follow.
- edit: ["loaded_at:", "loded_at:"]
  error: "12:9: unknown key 'loded_at' in 'orders'. Did you mean 'loaded_at'?"
- edit: ["hubs:\n", "hub:\n"]
  error: "1:1: unknown key 'hub' in the model. Did you mean 'hubs'?"
- edit: ["parent: customer", "parent: custmer"]
  error: "17:30: satellite 'customer' has unknown parent 'custmer'. Did you mean 'customer'?"
- edit: ["[order, customer]", "[order, costumer]"]
  error: "5:25: link 'buyer' has unknown hub 'costumer'. Did you mean 'customer'?"
- edit: ["customer: cust_no", "custmer: cust_no"]
  error: "14:44: unknown hub, role or reference 'custmer'. Did you mean 'customer'?"
- edit: ["total: int", "total: integr"]
  error: "13:89: unknown type 'integr'. Did you mean 'integer'?"
- edit: ["total: int", "total: 'decimal(39,2)'"]
  error: "13:89: type 'decimal(39,2)' is out of range"
- edit: ["total: int", "total: decimal(12,2)"]
  error: "13:89: type 'decimal(12' is cut short. Inside {...}, put quotes around a type that has a comma."
- edit: ["columns: [name]", "columns: [nmae]"]
  error: "17:50: satellite 'customer' of erp.orders names unknown column 'nmae'. Did you mean 'name'?"
- edit: ["columns: [name]", "columns: [name], ignore_changes: [seen]"]
  error: "satellite 'customer' has no column 'seen'"
- edit: ["  order: {key", "  customer: {key: x}\n  order: {key"]
  error: "3:3: duplicate key 'customer'; it first stands on line 2."
- edit: ["order: [company, order_no], c", "order: order_no, c"]
  error: "14:16: the key of 'order' has 2 columns (company, order_no), but 1 given here."
- edit: ["hubs:\n", "hubs:\n  product: {key: sku}\n"]
  error: "2:3: nothing feeds hub 'product'."
- edit: ["hubs:\n", "hubs:\n  product: {}\n", "cust_no}", "cust_no, product: name}"]
  error: "2:12: 'product' needs 'key'"
- edit: ["total: int", "total: int, Total: int"]
  error: "13:94: column 'Total' collides with 'total': Databricks ignores letter case."
- edit: ["          order: {parent", "          Customer: {parent"]
  error: "18:11: satellite 'Customer' collides with 'customer'"
- edit: ["columns: [name]", "columns: {Load_Date: name}"]
  error: "17:50: column 'Load_Date' of sat_customer collides with its audit column 'load_date'."
- edit: ["          order: {parent", "          order.v2: {parent"]
  error: "18:11: satellite name 'order.v2' cannot be part of a Databricks table name."
- edit: ["          order: {parent", "          sat_customer: {parent"]
  error: "18:11: 'sat_customer' and 'customer' (vault/model.yml:17:11) both give 'sat_customer'."
- edit: ["cust_no: string", "cust_no: double"]
  error: "column 'cust_no' is a double, which cannot be a key."
- edit: ["loaded_at: loaded", "loaded_at: total"]
  error: "'loaded_at' needs a timestamp or date, and 'total' is a int."
- edit: ["loaded_at: loaded", "delivery: snapshots"]
  error: "12:19: 'delivery' must be 'changes', 'upserts', 'snapshot', 'change_feed', not 'snapshots'. Did you mean 'snapshot'?"
- edit: ["driving_key: order", "driving_key: [order, customer]"]
  error: "a driving key needs at least one hub, and must leave out part of the link."
- edit: ["[order, customer], d", "[order, order], d"]
  error: "hub 'order' is listed twice. Give each a role"
- edit: ["columns: [name]", "columns: [name], history: latest", "{anchor: customer}", "{anchor: customer, satellites: [customer]}"]
  error: "a PIT cannot point at 'customer': 'history: latest' overwrites its rows."
- edit: ["{anchor: customer}", "{anchor: customer, satellites: [order]}"]
  error: "satellite 'order' describes hub_order, not hub_customer."
- edit: ["{anchor: customer}", "{anchor: customer, start: 31.1.2026}"]
  error: "'start' must be a date like 2026-01-31, not '31.1.2026'."
- edit: ["pits:\n", "bridges: {b: {anchor: order, path: [byer]}}\npits:\n"]
  error: "bridge 'b' has unknown link 'byer'. Did you mean 'buyer'?"
- edit: ["pits:\n", "composites: {a: {sql: \"select * from {{ ref('b') }}\"}, b: {sql: \"select * from {{ ref('a') }}\"}}\npits:\n"]
  error: "these models need each other: a -> b -> a."
- edit: ["pits:\n", "dimensions: {d: {hub: order, pit: customer}}\npits:\n"]
  error: "PIT 'customer' is about hub_customer, not hub_order."
- edit: ["    tables:\n", "    tables:\n      all: {delivery: snapshot, columns: {c: string, name: string}, keys: {customer: c}, satellites: {customer: {parent: customer, columns: [name]}}}\n"]
  error: "the snapshot erp.all must be the only feed of sat_customer"
- edit: ["loaded_at: loaded", "delivery: change_feed", "columns: [name]", "columns: [name], multi_active: true"]
  error: "a change feed shows only the rows that changed"
- edit: ["{key: customer_no}", "{key: customer_no, config: {liquid_clustered_by: customer_hk}}"]
  error: "Delta keeps no statistics for binary columns"
- edit: ["{key: customer_no}", "{key: customer_no, config: {+liquid_clustered_by: customer_no, partition_by: load_date}}"]
  error: "hub_customer cannot have both liquid clustering and partitions."
- edit: ["{key: customer_no}", "{key: customer_no, config: {auto_liquid_cluster: true, +zorder: load_date}}"]
  error: "hub_customer cannot have both liquid clustering and zorder."
- edit: ["{key: customer_no}", "{key: customer_no, config: {partition_by: load_date, zorder: [Load_Date]}}"]
  error: "cannot use 'load_date' for both partitions and zorder."
- edit: ["{key: customer_no}", "{key: customer_no, config: {zorder: [name]}}"]
  error: "'zorder' of hub_customer names 'name', which it does not have."
- edit: ["columns: [name]", "columns: [name], config: {partition_by: name}"]
  error: "Delta reads an empty partition value back as NULL."
- edit: ["columns: [name]", "columns: [name], personal: true, config: {partition_by: name}"]
  error: "its personal data would stand in the names of folders."
- edit: ["{key: customer_no}", "{key: customer_no, config: {partition_by: customer_hk}}"]
  error: "each key would get a folder of its own."
- edit: ["total: int", "total: array<int>", "columns: [total]", "columns: [total], config: {zorder: total}"]
  error: "cannot use 'total', which is of a nested type."
- edit: ["columns: [total]", "columns: [total, name], config: {liquid_clustered_by: [total, name, load_date, record_source, is_deleted]}"]
  error: "sat_order can be clustered by 4 columns at most."
- edit: ["{key: customer_no}", "{key: customer_no, config: {materialized: table}}"]
  error: "dbt config 'materialized' cannot be set for hub_customer"
- edit: ["hubs:\n", "settings: {naming: {hub: 'h_{nme}_{name}'}}\nhubs:\n"]
  error: "1:26: name pattern 'h_{nme}_{name}' cannot use {nme}. Did you mean 'name'?"
- edit: ["hubs:\n", "settings: {ghosts: {values: {total: many}}}\nhubs:\n"]
  error: "ghost value 'many' is no int"
- edit: ["  order: {key", "\torder: {key"]
  error: "3:1: not valid YAML: found character that cannot start any token (while scanning for the next token). Indent with spaces"
- edit: ["{key: customer_no}", "{key: *missing}"]
  error: "2:19: unknown alias '*missing'."
- edit: ["hubs:\n", "settings: {personal_data: {tags: {pii-level: high}}}\nhubs:\n"]
  error: "1:35: Databricks takes no tag 'pii-level'"
- edit: ["name: string", "name: {type: string, data_tests: [{not_null: yes}]}"]
  error: "a data test is a name, or one name with a mapping"
- edit: ["{key: customer_no}", "{key: customer_no, meta: {vault: raw}}"]
  error: "2:39: the meta key 'vault' is taken"
- edit: ["loaded_at: loaded", "freshness: {warn_after: {count: 1, period: day}}"]
  error: "12:20: 'freshness' needs 'loaded_at' on orders"
- edit: ["    tables:", "    freshness: {error_after: {count: 1, period: days}}\n    tables:"]
  error: "Did you mean 'day'?"
- edit: ["    tables:", "    freshness: {filter: total > 0}\n    tables:"]
  error: "'freshness' needs 'warn_after' or 'error_after'"
- edit: ["hubs:\n", "settings: {job_trigger: [erp.order]}\nhubs:\n"]
  error: "Did you mean 'erp.orders'?"

# Marts
- edit: ["pits:\n", "dimensions: {d: {hub: order, satellites: [customer]}}\npits:\n"]
  error: "satellite 'customer' describes hub_customer, which the rows of dimension 'd' do not lead to. Add 'lookups: {customer: {link: buyer}}' instead."
- edit: ["pits:\n", "dimensions: {d: {hub: customer, satellites: [order]}}\npits:\n"]
  error: "Take it out, or build a fact on a bridge whose path reaches order."
- edit: ["pits:\n", "facts: {f: {link: match, satellites: [customer]}}\npits:\n", "links:\n", "links:\n  match: {hubs: {master: customer, twin: customer}}\n", "customer: cust_no}", "customer: cust_no, master: cust_no, twin: name}", "links: [buyer]", "links: [buyer, match]"]
  error: "Write master.customer or twin.customer."
- edit: ["pits:\n", "dimensions: {d: {history: all}}\npits:\n"]
  error: "dimension 'd' needs either a 'hub' or a 'calendar'."
- edit: ["pits:\n", "facts: {f: {hub: order, link: buyer}}\npits:\n"]
  error: "fact 'f' needs one of 'link', 'bridge' and 'hub'."
- edit: ["pits:\n", "dimensions: {d: {hub: customer, history: all, pit: customer}}\npits:\n"]
  error: "with 'history: all', dimension 'd' needs no PIT."
- edit: ["pits:\n", "dimensions: {d: {hub: customer, track: [name]}}\npits:\n"]
  error: "Give dimension 'd' 'history: all'."
- edit: ["pits:\n", "dimensions: {d: {hub: customer, history: all, track: [nme]}}\npits:\n"]
  error: "'track' of dimension 'd' names unknown column 'nme'. Did you mean 'name'?"
- edit: ["pits:\n", "dimensions: {d: {hub: customer, history: all, track: [one], derived: {one: {sql: 1, type: int}}}}\npits:\n"]
  error: "'one' is derived for each version, so it cannot make one."
- edit: ["pits:\n", "dimensions: {d: {hub: customer, lookups: {order: {link: buyer}}}}\npits:\n"]
  error: "link 'buyer' may have several open partners for one customer, which would repeat the rows of dimension 'd'."
- edit: ["pits:\n", "dimensions: {d: {hub: customer, pit: customer, lookups: {order: {link: buyer}}}}\npits:\n"]
  error: "dimension 'd' has snapshots, and a lookup knows only today's partner."
- edit: ["pits:\n", "dimensions: {d: {hub: customer, lookups: {land: {reference: land, by: name}}}}\npits:\n", "links:\n", "references: {land: {key: [company, code], columns: [name]}}\nlinks:\n", "customer: cust_no}", "customer: cust_no, land: [company, cust_no]}"]
  error: "lookup 'land' could repeat the rows of dimension 'd'. 'by' needs a column for each part of the key"
- edit: ["pits:\n", "dimensions: {d: {hub: order, lookups: {buyer: {link: buyer, columns: [nam]}}}}\npits:\n"]
  error: "lookup 'buyer' has no column 'nam'. Did you mean 'name'?"
- edit: ["pits:\n", "dimensions: {d: {hub: customer, prefer: {name: [customer, order]}}}\npits:\n"]
  error: "'order' has no single value for each key of hub_customer."
- edit: ["pits:\n", "dimensions: {d: {hub: customer, prefer: {email: [customer]}}}\npits:\n"]
  error: "'customer' has no column 'email'. Name one so"
- edit: ["pits:\n", "dimensions: {d: {hub: customer, same_as: {link: buyer, master: order, duplicate: customer}}}\npits:\n"]
  error: "link 'buyer' does not join hub_customer to itself."
- edit: ["pits:\n", "dimensions: {d: {hub: customer, same_as: {link: match, master: master, duplicate: twin}}, raw: {hub: customer}}\nfacts: {f: {link: buyer}}\npits:\n", "links:\n", "links:\n  match: {hubs: {master: customer, twin: customer}}\n", "customer: cust_no}", "customer: cust_no, master: cust_no, twin: name}", "links: [buyer]", "links: [buyer, match]"]
  error: "the dimensions of hub_customer differ in 'same_as'. Let fact 'f' list one under 'dimensions': d or raw."
- edit: ["pits:\n", "dimensions: {d: {calendar: {start: 2026-01-02, end: 2026-01-01}}}\npits:\n"]
  error: "the calendar 'd' ends before it starts."
- edit: ["pits:\n", "dimensions: {d: {calendar: {start: 2026-01-01, end: 9999-12-31}}}\npits:\n"]
  error: "a calendar may span 500 years at most."
- edit: ["pits:\n", "dimensions: {customer: {hub: customer, history: all}}\nfacts: {f: {link: buyer, dimensions: [customer]}}\npits:\n"]
  error: "'customer' has several versions of a key. Say which each row meets"
- edit: ["pits:\n", "dimensions: {customer: {hub: customer, history: all}}\nfacts: {f: {hub: order, dimensions: {customer: {as_of: total}}}}\npits:\n"]
  error: "'as_of' needs a date or timestamp; 'total' is a int."
- edit: ["pits:\n", "dimensions: {customer: {hub: customer, history: all}}\nfacts: {f: {link: match, dimensions: {customer: {as_of: load_date}}}}\npits:\n", "links:\n", "links:\n  match: {hubs: {master: customer, twin: customer}}\n", "customer: cust_no}", "customer: cust_no, master: cust_no, twin: name}", "links: [buyer]", "links: [buyer, match]"]
  error: "say with 'via' how fact 'f' meets 'customer': master or twin."
- edit: ["pits:\n", "dimensions: {customer: {hub: customer, history: all}}\nfacts: {f: {link: buyer, dimensions: {custmer: {as_of: load_date}}}}\npits:\n"]
  error: "fact 'f' has unknown dimension 'custmer'. Did you mean 'customer'?"
- edit: ["pits:\n", "dimensions: {order: {hub: order}}\nfacts: {f: {hub: customer, dimensions: [order]}}\npits:\n"]
  error: "the rows of fact 'f' do not lead to hub_order. Add 'lookups'"
- edit: ["pits:\n", "dimensions: {customer: {hub: customer}}\nfacts: {f: {link: buyer, dimensions: {customer: {as_of: load_date}}}}\npits:\n"]
  error: "'customer' has no versions. Give it 'history: all', or remove 'as_of'."
- edit: ["pits:\n", "dimensions: {customer: {hub: customer, pit: customer}}\nfacts: {f: {link: buyer, dimensions: [customer]}}\npits:\n"]
  error: "'customer' has a row for each snapshot, so the rows of fact 'f' would repeat."
- edit: ["pits:\n", "dimensions: {date: {calendar: {start: 2026-01-01, end: 2026-12-31}}}\nfacts: {f: {link: buyer, dimensions: [date]}}\npits:\n"]
  error: "'date' is a calendar. Write date: {on: <column>}."
- edit: ["{anchor: customer}", "{anchor: customer, at: 6 am}"]
  error: "'at' must be a time of day in UTC, such as 06:30, not '6 am'."
- edit: ["{anchor: customer}", "{anchor: customer, every: change, at: 06:00}"]
  error: "'at' of 'customer' needs 'every' to be day, week or month."
- edit: ["{anchor: customer}", "{anchor: customer, mandatory: order}"]
  error: "PIT 'customer' does not point at 'order'."
- edit: ["columns: [total]", "all_except: [nme]"]
  error: "'all_except' of erp.orders names unknown column 'nme'. Did you mean 'name'?"
- edit: ["columns: [name]", "columns: [name], hashed: [cust_no]"]
  error: "column 'name' of 'customer' must be under 'hashed' or 'ignore_changes'."
- edit: ["columns: [name]", "columns: [name], hashed: [cust_no, name], personal: true"]
  error: "an erasure must be able to redo its hashdiffs"
- edit: ["columns: [name]", "columns: [name], hashed: [cust_no, name], multi_active: true"]
  error: "'customer' takes no 'hashed'"
- edit: ["columns: [name]", "columns: [name], hashdiff: 'a b'"]
  error: "'a b' must be letters, digits and underscores"
- edit: ["columns: [name]", "columns: [name], take_over: {columns: {lod_date: ldts}}"]
  error: "'take_over' of sat_customer names unknown column 'lod_date'. Did you mean 'load_date'?"
- edit: ["[order, customer]", "[order, customer], role_keys: {custmer: buyer_pk}"]
  error: "link 'buyer' has no hub or role 'custmer'"
