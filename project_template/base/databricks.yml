# A Databricks Asset Bundle: databricks bundle deploy --var warehouse_id=<id> --var catalog=<name> [--target prod]
bundle:
  name: PROJECT_NAME

# With `settings.job_trigger`, `vaultdbt generate` writes the job's trigger there.
include:
  - resources/*.yml

variables:
  warehouse_id:
    description: The pro or serverless SQL warehouse that runs the loads.
  catalog:
    description: The catalog of the vault.
  schema:
    description: The schema of the vault, and the prefix of its other schemas outside production.
  production:
    description: True uses the schemas of `settings.schemas` as they are written.
    default: "false"
  service_principal:
    description: The application ID of the service principal that loads production.
    default: ""
  dbt:
    description: What the job installs. The default brings dbt 1.12; for 2.0, say "dbt>=2,<3".
    default: dbt-databricks>=1.12.2,<1.13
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
          # A second run loads only what the first has left.
          max_retries: 2
          min_retry_interval_millis: 60000
          dbt_task:
            project_directory: .
            commands: ["dbt build --selector ${var.selector} --threads 4 --vars '{production: ${var.production}}'"]
            warehouse_id: ${var.warehouse_id}
            catalog: ${var.catalog}
            schema: ${var.schema}

targets:
  dev:
    default: true
    mode: development
    variables:
      schema: dev_${workspace.current_user.short_name}

  prod:
    mode: production
    workspace:
      root_path: /Workspace/Users/${var.service_principal}/.bundle/${bundle.name}/${bundle.target}
    run_as:
      service_principal_name: ${var.service_principal}
    variables:
      schema: vault
      production: "true"
