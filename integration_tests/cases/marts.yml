model:
  hubs:
    customer: {key: customer_no}
    store: {key: store_no}
    order: {key: order_no}
  references:
    country: {key: code, columns: [name]}
  links:
    home: {hubs: [customer, store], driving_key: customer}
    buyer: {hubs: [order, customer], driving_key: order}
    match: {hubs: {master: customer, duplicate: customer}}
  pits:
    morning: {anchor: customer, satellites: [erp, crm], mandatory: [crm], at: "06:30", start: 2026-01-01, end: 2026-01-03}
  dimensions:
    customer:
      hub: customer
      history: all
      satellites: {erp: [segment, name, country], crm: []}
      track: [segment, country_name, store_city]
      prefer: {email: [crm, erp]}
      same_as: &same {link: match, master: master, duplicate: duplicate}
      lookups: &lookups
        country: {reference: country, by: country}
        store: {link: home}
      derived: {is_gold: {sql: segment = 'gold', type: boolean}}
    golden: {hub: customer, prefer: {email: [crm, erp]}, same_as: *same, lookups: *lookups}
    date: {calendar: {start: 2025-12-29, end: 2026-01-31}}
  facts:
    orders:
      hub: order
      stage: cached
      dimensions:
        customer: {as_of: ordered_at}
        date: {on: ordered_at}
        loaded: {dimension: date, on: load_date}
  sources:
    shop:
      tables:
        customers:
          loaded_at: loaded
          deleted_when: op = 'D'
          columns: {id: string, loaded: timestamp, since: timestamp, segment: string, name: string, country: string, email: string, op: string}
          keys: {customer: id}
          satellites:
            erp: {parent: customer, all_except: [op], effective_from: since, views: [current, history]}
        contacts:
          loaded_at: loaded
          columns: {id: string, loaded: timestamp, email: string, topic: string, master: string}
          keys: {customer: id, duplicate: id, master: master}
          links: [match]
          satellites: {crm: {parent: duplicate, columns: [email, topic]}}
        homes:
          loaded_at: loaded
          columns: {id: string, loaded: timestamp, store: string}
          keys: {customer: id, store: store}
          links: [home]
        stores:
          loaded_at: loaded
          columns: {id: string, loaded: timestamp, city: string, name: string}
          keys: {store: id, country: id}
          satellites: {store: {parent: store, columns: [city, name]}}
        orders:
          loaded_at: loaded
          deleted_when: ordered_at is null and amount is null
          columns: {id: string, loaded: timestamp, customer: string, ordered_at: timestamp, amount: int}
          keys: {order: id, customer: customer}
          links: [buyer]
          satellites: {order: {parent: order, columns: [ordered_at, amount]}}

queries:
  current: select segment from $sat_erp_current join $hub_customer using (customer_hk) where customer_no = '?'
  held: select valid_from, valid_to, segment, is_current from $sat_erp_history join $hub_customer using (customer_hk) where customer_no = '?' and valid_from < valid_to
  versions: select valid_from, valid_to, segment, name, is_current, is_deleted from $dim_customer where customer_no = '?'
  stores: select valid_from, store_city, store_no, store_name from $dim_customer where customer_no = '?'
  met: select order_no, customer_no, segment, date_sk from $fact_orders join $dim_customer using (customer_sk) where order_no like '?%'
  golden: select customer_no, segment, email, topic from $dim_golden where customer_no like '?%'

cases:
  a delete ends what was loaded before it, and a late row does not revive the key:
    - customers: [[F, D1, D40, gold, Fay], [F, D2, null, null, null, null, null, D], [L, D1, D1, iron, Lou], [L, D4, null, null, null, null, null, D]]
      expect:
        current F: []
        versions F: [[&first "1900-01-01 00:00:00", D2, gold, Fay, false, false], [D2, &last "9999-12-31 00:00:00", gold, Fay, true, true]]
    - customers: [[L, D5, D2, gold, Lou]]
      expect:
        current L: []
        held L: [[D1, D2, iron, false], [D2, D4, gold, false], [D4, *last, null, true]]
        versions L: [[*first, D2, iron, Lou, false, false], [D2, D4, gold, Lou, false, false], [D4, *last, gold, Lou, true, true]]
  a row that is dated after the delete brings the key back:
    - customers: [[B, D1, D1, iron], [B, D4, null, null, null, null, null, D], [B, D7, D6, tin]]
      expect: {versions B: [[*first, D4, iron, null, false, false], [D4, D6, iron, null, false, true], [D6, *last, tin, null, true, false]]}
  a version that begins at the end of time never holds:
    - customers: [[E, D1, D1, iron], [E, D2, *last, gold], [E, D3, "9999-12-31 12:00:00", tin]]
      expect:
        current E: [[iron]]
        select count(*) from $sat_erp_history join $hub_customer using (customer_hk) where is_current and customer_no = 'E': [[1]]
        versions E: [[*first, *last, iron, null, true, false]]
  each fact meets the version that held at its date, also when that arrives last:
    - customers: [[A, D11, D10, gold, Ann], [A, D12, D12, gold, Anne]]
      orders:
        - [A1, D12, A, "1850-01-01 00:00:00", 1]
        - [A2, D12, A, D9 23:59:59.999999, 1]
        - [A3, D12, A, D10, 1]
        - [A4, D12, A, null, 1]
        - [A5, D12, null, D10, 1]
        - [A6, D12, NEW, D32, 1]
        - [A7, D12, A, D10, 1]
      expect: {versions A: [[*first, *last, gold, Anne, true, false]]}
    - customers: [[A, D20, D5, bronze, An]]
      orders: [[A7, D20, A]]
      expect:
        versions A: [[*first, D10, bronze, Anne, false, false], [D10, *last, gold, Anne, true, false]]
        met A: [[A1, A, bronze, 0], [A2, A, bronze, 20260109], [A3, A, gold, 20260110], [A4, A, gold, 0], [A5, "", null, 20260110], [A6, NEW, null, 0]]
        select distinct loaded_sk from $fact_orders where order_no like 'A%': [[20260112]]
        select segment, is_gold from $dim_customer where customer_no = 'A': [[bronze, false], [gold, true]]
        select customer_sk, is_current, is_deleted from $dim_customer where customer_no = '': [[zero, true, false]]
  a reference is looked up by the code of each version:
    - stores: [[CH, D1, null, Switzerland], [DE, D1, null, Germany]]
      customers: [[R, D1, D1, tin, null, " ch"], [R, D2, D2, tin, null, DE], [R, D3, D3, tin, null, XX]]
      expect:
        select valid_from, country, country_name from $dim_customer where customer_no = 'R': [[*first, " ch", Switzerland], [D2, DE, Germany], [D3, XX, null]]
  a partner's tracked columns make versions, and its others show their latest value:
    - customers: [[P, D2, "2025-01-01 00:00:00", tin]]
      homes: [[P, D2, S1]]
      stores: [[S1, D3, Bern, One], [S2, D1, Chur, Two]]
      expect: {stores P: [[*first, Bern, S1, One]]}
    - homes: [[P, D6, S2]]
      stores: [[S1, D4, Thun, One], [S1, D7, Sion, One], [S2, D5, Chur, Deux]]
      expect:
        stores P: [[*first, Bern, S2, Deux], [D4, Thun, S2, Deux], [D6, Chur, S2, Deux]]
        select store_no, store_city from $dim_golden where customer_no in ('P', 'R'): [[S2, Chur], [null, null]]
  duplicates fold into their master through chains, and give what it lacks:
    - customers: [[M1, D1, D1, gold, null, null, erp@m1], [M2, D1, D1, iron, null, null, erp@m2], [M9, D1, D1, tin, null, null, erp@m9]]
      contacts: [[M2, D4, null, tea, M1], [M3, D4, crm@m3, wine, M2], [M3, D4, crm@m3, wine, M1], [M9, D4, null, null, M9]]
      orders: [[M1, D4, M1, D2, 1], [M2, D4, M2, D2, 1], [M3, D4, M3, D2, 1]]
      expect:
        golden M: [[M1, gold, crm@m3, tea], [M9, tin, erp@m9, null]]
        select customer_no, segment, email, topic from $dim_customer where customer_no like 'M%': [[M1, gold, crm@m3, tea], [M9, tin, erp@m9, null]]
        met M: [[M1, M1, gold, 20260102], [M2, M1, gold, 20260102], [M3, M1, gold, 20260102]]
        select count(distinct original_customer_hk), min(customer_no) from $fact_orders join $dim_golden using (customer_hk) where order_no like 'M%': [[3, M1]]
  the calendar has each day, and a row for unknown ones:
    - expect:
        select count(*), count(date), count_if(is_weekend) from $dim_date: [[35, 34, 9]]
        select * from $dim_date where date_sk in (20251229, 20260104):
          - [20251229, "2025-12-29", 2025, 4, 12, December, 29, 363, 1, Monday, 2026, 1, false]
          - [20260104, "2026-01-04", 2026, 1, 1, January, 4, 4, 7, Sunday, 2026, 1, true]
  a PIT has its time of day, and a key only once its mandatory satellite has a version:
    - customers: [[T1, D1 06:00, D1, tin], [T2, D1, D1, tin]]
      contacts: [[T2, D1 06:30, a]]
    - contacts: [[T1, D2 06:31, b]]
      expect:
        select customer_no, snapshot_date, sat_erp_load_date from $pit_morning join $hub_customer using (customer_hk):
          [[T1, D3 06:30, D1 06:00], [T2, D1 06:30, D1], [T2, D2 06:30, D1], [T2, D3 06:30, D1]]
