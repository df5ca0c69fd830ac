# The vault that `vaultdbt doctor --trial` loads.
hubs:
  customer: {key: customer_no}
  order: {key: order_no}

links:
  buyer: {hubs: [order, customer]}

pits:
  order: {anchor: order, every: day, start: 2026-01-01, end: 2026-01-04}

sources:
  trial:
    tables:
      orders:
        loaded_at: loaded
        columns: {order_no: string, customer_no: string, status: string, loaded: timestamp}
        keys: {order: order_no, customer: customer_no}
        links: [buyer]
        satellites:
          order: {parent: order, columns: [status]}
