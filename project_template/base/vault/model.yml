# yaml-language-server: $schema=../vault.schema.json
#
# Every YAML file in this folder is part of the model. Begin with `vaultdbt import`, or from this:
#
# hubs:
#   customer: {key: customer_no}
#
# sources:
#   erp:
#     tables:
#       customers:
#         loaded_at: _loaded_at
#         columns: {cust_no: string, name: string, _loaded_at: timestamp}
#         keys: {customer: cust_no}
#         satellites:
#           customer: {parent: customer, columns: [name], views: [current]}
