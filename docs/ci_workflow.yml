name: vault

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

# One run at a time for each pull request, since its runs share a schema.
concurrency: vault-${{ github.ref }}

env:
  DATABRICKS_HOST: ${{ vars.DATABRICKS_HOST }}
  DATABRICKS_CATALOG: ${{ vars.DATABRICKS_CATALOG }}

jobs:
  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    env:
      DBT_TARGET: databricks
      DATABRICKS_HTTP_PATH: /sql/1.0/warehouses/${{ vars.DATABRICKS_WAREHOUSE_ID }}
      DATABRICKS_CLIENT_ID: ${{ vars.DATABRICKS_CLIENT_ID }}
      DATABRICKS_CLIENT_SECRET: ${{ secrets.DATABRICKS_CLIENT_SECRET }}
      DATABRICKS_SCHEMA: ci_${{ github.event.number }}
      LAYER_SCHEMAS: ""  # those of `settings.schemas`, such as "silver gold"
      BASE: ${{ github.event.pull_request.base.sha }}
      VAULTDBT: ${{ vars.VAULTDBT }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"
      - name: Install
        run: pip install "$VAULTDBT"
      - name: The generated files are up to date
        run: vaultdbt generate --check
      - name: What changes for stored data
        run: |
          git restore --source "$BASE" vault.lock
          vaultdbt plan | tee -a "$GITHUB_STEP_SUMMARY"
          git restore vault.lock
      - name: Sources and rights
        run: vaultdbt doctor
      - name: Build what changed
        run: |
          git worktree add --detach "$RUNNER_TEMP/base" "$BASE"
          (cd "$RUNNER_TEMP/base" && dbt parse --target prod)
          dbt build --select state:modified+ --defer --state "$RUNNER_TEMP/base/target"
      - name: Drop its schemas
        if: always()
        run: |
          for layer in "" $LAYER_SCHEMAS; do
            vaultdbt query "drop schema if exists $DATABRICKS_SCHEMA${layer:+_$layer} cascade"
          done

  deploy:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    environment: production
    env:
      DATABRICKS_CLIENT_ID: ${{ vars.DATABRICKS_CLIENT_ID }}
      DATABRICKS_CLIENT_SECRET: ${{ secrets.DATABRICKS_CLIENT_SECRET }}
      BUNDLE_VAR_service_principal: ${{ vars.DATABRICKS_CLIENT_ID }}
      BUNDLE_VAR_warehouse_id: ${{ vars.DATABRICKS_WAREHOUSE_ID }}
      BUNDLE_VAR_catalog: ${{ vars.DATABRICKS_CATALOG }}
    steps:
      - uses: actions/checkout@v5
      - uses: databricks/setup-cli@main
      - run: databricks bundle deploy --target prod
