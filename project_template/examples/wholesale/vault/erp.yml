# yaml-language-server: $schema=../vault.schema.json
# The deliveries are dbt seeds. To step through them: dbt build --vars "{until: 2026-01-05}"

sources:
  erp:
    description: The wholesaler's order system.
    tables:
      customers:
        ref: erp_customers
        where: &so_far cast(delivered_at as date) <= date '{{ var("until", "9999-12-31") }}'
        loaded_at: delivered_at
        delivery: snapshot  # each delivery lists all customers, so a missing one has left
        columns:
          customer_no: string
          name: string
          segment: {type: string, description: "Café, hotel or care home."}
          city: string
          canton: string
          credit_limit: {type: "decimal(10,2)", description: In Swiss francs.}
          delivered_at: timestamp
        keys: {customer: customer_no}
        satellites:
          customer:
            parent: customer
            columns: [name, segment, city, canton, credit_limit]
            views: [current, history]

      products:
        ref: erp_products
        where: *so_far
        loaded_at: delivered_at
        columns: {sku: string, name: string, category: string, list_price: "decimal(8,2)", delivered_at: timestamp}
        keys: {product: sku}
        satellites:
          product: {parent: product, columns: [name, category, list_price], views: [current]}

      orders:
        ref: erp_orders
        where: *so_far
        loaded_at: delivered_at
        columns: {order_no: int, customer_no: string, ordered_on: date, status: string, delivered_at: timestamp}
        keys: {order: order_no, customer: customer_no}
        links: [order_customer]
        satellites:
          order: {parent: order, columns: [ordered_on, status], views: [current]}

      order_lines:
        ref: erp_order_lines
        where: *so_far
        loaded_at: delivered_at
        columns:
          order_no: int
          line_no: int
          sku: string
          quantity: int
          unit_price: decimal(8,2)
          delivered_at: timestamp
        keys: {order: order_no, product: sku}
        links: [order_line]
        satellites:
          order_line: {parent: order_line, columns: [quantity, unit_price]}
