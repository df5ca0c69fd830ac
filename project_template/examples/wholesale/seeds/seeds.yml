version: 2

seeds:
  - name: erp_customers
    config:
      column_types: {credit_limit: "decimal(10,2)", delivered_at: timestamp}
  - name: erp_products
    config:
      column_types: {list_price: "decimal(8,2)", delivered_at: timestamp}
  - name: erp_orders
    config:
      column_types: {order_no: int, ordered_on: date, delivered_at: timestamp}
  - name: erp_order_lines
    config:
      column_types: {order_no: int, line_no: int, quantity: int, unit_price: "decimal(8,2)", delivered_at: timestamp}
