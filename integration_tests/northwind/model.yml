# Northwind (Microsoft; PostgreSQL port by pthom, Ms-PL). The test gives each table its columns from the published
# schema and a load date, and a satellite without `columns` all of its table's other columns.
hubs:
  customer: {key: customer_id}
  employee: {key: {employee_id: int}}
  order: {key: order_id}
  product: {key: product_id}
  supplier: {key: supplier_id}
  category: {key: category_id}
  shipper: {key: shipper_id}
  territory: {key: territory_id}

references:
  region: {key: region_id, columns: [region_description]}
  state: {key: state_abbr, columns: [state_name, state_region]}

links:
  sale: {hubs: [order, customer, employee, shipper], driving_key: order}
  order_detail: {hubs: [order, product]}
  sourcing: {hubs: [product, supplier, category]}
  reporting: {hubs: {employee: employee, manager: employee}, driving_key: employee}
  coverage: {hubs: [employee, territory]}

hierarchies:
  staff: {link: reporting, child: employee, parent: manager}

sources:
  northwind:
    tables:
      customers: {keys: {customer: customer_id}, satellites: {customers: {parent: customer}}}
      employees:
        keys: {employee: employee_id, manager: reports_to}
        links: [reporting]
        satellites: {employees: {parent: employee}}
      orders:
        keys: {order: order_id, customer: customer_id, employee: employee_id, shipper: ship_via}
        links: [sale]
        satellites: {orders: {parent: order}}
      order_details: {keys: {order: order_id, product: product_id}, satellites: {order_details: {parent: order_detail}}}
      products:
        keys: {product: product_id, supplier: supplier_id, category: category_id}
        links: [sourcing]
        satellites: {products: {parent: product}}
      suppliers: {keys: {supplier: supplier_id}, satellites: {suppliers: {parent: supplier}}}
      categories: {keys: {category: category_id}, satellites: {categories: {parent: category}}}
      shippers: {keys: {shipper: shipper_id}, satellites: {shippers: {parent: shipper}}}
      territories: {keys: {territory: territory_id}, satellites: {territories: {parent: territory}}}
      employee_territories: {keys: {employee: employee_id, territory: territory_id}, links: [coverage]}
      region: {keys: {region: region_id}}
      us_states: {keys: {state: state_abbr}}
