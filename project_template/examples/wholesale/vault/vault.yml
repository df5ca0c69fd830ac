# yaml-language-server: $schema=../vault.schema.json
# A Swiss wholesaler that supplies cafés, hotels and care homes. All of its data is invented.

hubs:
  customer:
    description: A business that buys from us.
    key: customer_no
    views: [current, history]
  product:
    description: An article in the catalogue.
    key: sku
  order:
    description: A customer's order.
    key: {order_no: int}

links:
  order_customer:
    description: Who placed an order. An order has one customer at a time.
    hubs: [order, customer]
    driving_key: order
  order_line:
    description: A product on an order.
    hubs: [order, product]
    dependent_keys: {line_no: int}

# The PITs and the bridge share their snapshots, so that marts can join them by equality.
pits:
  customer: {anchor: customer, every: day, start: 2026-01-05, end: 2026-05-05, keep: all}
  order: {anchor: order, every: day, start: 2026-01-05, end: 2026-05-05, keep: all}
  order_line: {anchor: order_line, every: day, start: 2026-01-05, end: 2026-05-05, keep: all}

bridges:
  sales:
    description: From each order line to its order, product and customer, day by day.
    anchor: order_line
    path: [order_customer]
    every: day
    start: 2026-01-05
    end: 2026-05-05
    keep: all

dimensions:
  customer: {hub: customer, pit: customer}
  product: {hub: product}
  buyer:
    description: Each customer, with a row for each segment and place that it has been in.
    hub: customer
    history: all
    track: [segment, city, canton]
  date: {calendar: {start: 2026-01-01, end: 2026-12-31}}

facts:
  sales:
    description: Every order line, as it was known on each day.
    bridge: sales
    satellites: {order_line: [quantity, unit_price], order: [ordered_on, status]}
    derived:
      revenue: &revenue {sql: "case when status = 'cancelled' then 0 else quantity * unit_price end", type: "decimal(12,2)"}

  # The star that analysts use. It needs no PIT and no bridge.
  revenue:
    description: Every order line, with the customer as it was on the day of the order.
    link: order_line
    satellites: {order_line: [quantity, unit_price], order: [ordered_on, status]}
    derived: {revenue: *revenue}
    dimensions:
      buyer: {as_of: ordered_on}
      date: {"on": ordered_on}
      product: {}
