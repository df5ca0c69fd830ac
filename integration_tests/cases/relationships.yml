model:
  hubs:
    order: {key: order_no}
    party: {key: party_no}
  links:
    buyer: {hubs: [order, party], driving_key: order, views: [current]}
    group: {hubs: [order, party], driving_key: order}
    ranked: {hubs: [order, party], driving_key: order}
    filing: {hubs: {order: order, office: party, team: party}, driving_key: [order, office]}
    supply: {hubs: [order, party], effectivity: true}
    payment: {hubs: [order, party], dependent_keys: [payment_no]}
    line: {hubs: [order, party], dependent_keys: [position]}
  sources:
    erp:
      tables:
        orders: &orders
          loaded_at: loaded
          deleted_when: gone
          columns: {order_no: string, party_no: string, loaded: timestamp, gone: boolean}
          keys: {order: order_no, party: party_no}
          links: [buyer]
        web_orders: *orders
        groups:
          loaded_at: loaded
          sequence_by: step
          columns: {order_no: string, party_no: string, loaded: timestamp, step: int}
          keys: {order: order_no, party: party_no}
          links: [group]
        ranked:
          <<: *orders
          deduplicate_by: step
          columns: {order_no: string, party_no: string, loaded: timestamp, gone: boolean, step: int}
          links: [ranked]
        filings:
          loaded_at: loaded
          columns: {order_no: string, office: string, team: string, loaded: timestamp, line: int, amount: int}
          keys: {order: order_no, office: office, team: team}
          links:
            filing: {}
            supply: {keys: {party: office}}
            payment: {keys: {party: team}, dependent_keys: [line], payload: [amount]}
        lines:
          loaded_at: loaded
          deleted_when: gone
          columns: {order_no: string, party_no: string, position: int, loaded: timestamp, gone: boolean}
          keys: {order: order_no, party: party_no}
          satellites: {line: {parent: line, columns: [position]}}

queries:
  buyer: select party_no, s.load_date, is_deleted from $sat_buyer_effectivity s join $link_buyer using (buyer_hk) join $hub_order using (order_hk) join $hub_party using (party_hk) where order_no = '?'

cases:
  an ending is stored once, also in the very first load:
    - orders: [[E1, C1, D1, false], [E1, C1, D2, true]]
    - expect: {buyer E1: [[C1, D1, false], [C1, D2, true]]}
  a partner that comes back is open again from then:
    - orders: [[E2, C1, D1 00:00], [E2, C2, D1 09:00], [E2, C1, D1 18:00]]
      expect:
        buyer E2: [[C1, D1, false], [C1, D1 09:00, true], [C2, D1 09:00, false], [C2, D1 18:00, true], [C1, D1 18:00, false]]
  a late partner is placed between the others:
    - orders: [[E3, C1, D1]]
    - orders: [[E3, C1, D3]]
    - orders: [[E3, C2, D2]]
      expect: {buyer E3: [[C1, D1, false], [C1, D2, true], [C2, D2, false], [C2, D3, true], [C1, D3, false]]}
  one source ends what another opened:
    - orders: [[E4, C1, D1]]
    - web_orders: [[E4, C2, D2]]
      expect:
        buyer E4: [[C1, D1, false], [C1, D2, true], [C2, D2, false]]
        select party_no from $link_buyer_current join $hub_order using (order_hk) join $hub_party using (party_hk) where order_no = 'E4': [[C2]]
  a delete with only its own key ends what its table opened:
    - orders: [[E5, C1, D1], [E6, C1, D1]]
    - orders: [[E5, null, D2, true]]
      web_orders: [[E6, null, D2, true]]
      expect: {buyer E5: [[C1, D1, false], [C1, D2, true]], buyer E6: [[C1, D1, false]]}
  a delete with part of a link's key reaches its satellites:
    - lines: [[L1, P1, 1, D1], [L1, P2, 2, D1], [L1, null, 2, D2, true]]
      expect:
        select l.«position», s.load_date, s.«position» from $sat_line s join $link_line l using (line_hk) where l.«position» <> '':
          [["1", D1, 1], ["2", D1, 2], ["2", D2, null]]
  a row without its driving key opens nothing:
    - orders: [[null, C8, D1], [null, C9, D1]]
      expect:
        select count(*), count(s.buyer_hk) from $link_buyer l left join $sat_buyer_effectivity s on s.buyer_hk = l.buyer_hk join $hub_party using (party_hk) where party_no in ('C8', 'C9'): [[2, 0]]
  a later winner of the same delivery takes back the endings that the earlier one brought:
    - ranked: [[R1, C1, D1, false, 1], [R1, C2, D2, false, 1], [R2, C1, D2, true, 1]]
    - ranked: [[R1, C3, D2, true, 2], [R2, C2, D2, false, 2]]
      expect:
        select order_no, party_no, is_deleted from $sat_ranked_effectivity join $link_ranked using (ranked_hk) join $hub_order using (order_hk) join $hub_party using (party_hk) where order_no <> '':
          [[R1, C1, false], [R1, C3, true], [R2, C2, false]]
  a sequence decides between partners of one load date:
    - groups: [[G1, G7, D1, 1], [G1, G5, D1, 2], [G1, G5, D1, 3]]
    -
    - expect:
        select party_no, load_sequence, is_deleted from $sat_group_effectivity join $link_group using (group_hk) join $hub_party using (party_hk) where party_no <> '': [[G7, 1, false], [G7, 2, true], [G5, 2, false]]
  a relationship that was seen before can return, and rows that agree are no tie:
    - filings: [[X1, F1, T1, D1, 1, 10], [X1, F1, T1, D1, 2, 20]]
    - filings: [[X1, F1, T2, D2, 3, 30]]
    - filings: [[X1, F1, T1, D3, 1, 10]]
      expect:
        select party_no, s.load_date, is_deleted from $sat_filing_effectivity s join $link_filing using (filing_hk) join $hub_party on party_hk = team_hk where party_no <> '':
          [[T1, D1, false], [T1, D2, true], [T2, D2, false], [T2, D3, true], [T1, D3, false]]
        select count(*) - 1 from $link_filing: [[2]]
        select count(*) - 1 from $sat_supply_effectivity: [[1]]
        select payment_no, amount, load_date from $link_payment: [["1", 10, D1], ["2", 20, D1], ["3", 30, D2], ["", 0, "1970-01-01 00:00:00"]]
