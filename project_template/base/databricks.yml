# A Databricks Asset Bundle: databricks bundle deploy --var warehouse_id=<a pro or serverless SQL warehouse>
bundle:
  name: PROJECT_NAME

variables:
  warehouse_id:
    description: The SQL warehouse that runs the loads.
  catalog:
    default: main
  schema:
    default: vault
  dbt:
    description: What the job installs. The default brings dbt 1.12; for 2.0, say "dbt>=2,<3".
    default: dbt-databricks>=1.12.2,<1.13
  production:
    description: True uses the schemas of `settings.schemas` as they are written, without the prefix of `schema`.
    default: "false"
  selector:
    description: What to load, from selectors.yml. The default is everything, as one task.
    default: vault

resources:
  jobs:
    load_vault:
      name: PROJECT_NAME
      max_concurrent_runs: 1
      queue:
        enabled: true
      environments:
        - environment_key: dbt
          spec:
            environment_version: "4"
            dependencies: ["${var.dbt}"]
      tasks:
        - task_key: load
          environment_key: dbt
          dbt_task:
            project_directory: .
            commands: ["dbt build --selector ${var.selector} --threads 4 --vars '{production: ${var.production}}'"]
            warehouse_id: ${var.warehouse_id}
            catalog: ${var.catalog}
            schema: ${var.schema}

targets:
  default:
    default: true
