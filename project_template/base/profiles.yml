PROJECT_NAME:
  target: "{{ env_var('DBT_TARGET', 'local') }}"
  outputs:
    local:
      type: duckdb
      path: warehouse.duckdb
      threads: 4

    # A schema of your own. You sign in through the browser, unless you set DATABRICKS_TOKEN,
    # or a service principal's DATABRICKS_CLIENT_ID and DATABRICKS_CLIENT_SECRET.
    databricks: &databricks
      type: databricks
      host: "{{ env_var('DATABRICKS_HOST', '') }}"
      http_path: "{{ env_var('DATABRICKS_HTTP_PATH', '') }}"
      auth_type: "{{ 'token' if env_var('DATABRICKS_TOKEN', '') else 'oauth' }}"
      token: "{{ env_var('DATABRICKS_TOKEN', '') }}"
      client_id: "{{ env_var('DATABRICKS_CLIENT_ID', '') }}"
      client_secret: "{{ env_var('DATABRICKS_CLIENT_SECRET', '') }}"
      catalog: "{{ env_var('DATABRICKS_CATALOG') }}"
      schema: "{{ env_var('DATABRICKS_SCHEMA', 'dev_' ~ env_var('USER', env_var('USERNAME', 'user')) | lower | replace('.', '_') | replace('-', '_') | replace(' ', '_')) }}"
      threads: 4

    # What the job loads: keep the schema the same as in databricks.yml.
    prod:
      <<: *databricks
      schema: vault
