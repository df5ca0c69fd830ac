name: PROJECT_NAME
profile: PROJECT_NAME
require-dbt-version: ">=1.11.2"

clean-targets: [target, logs]

flags:
  send_anonymous_usage_stats: false

# Where a source lies in this environment: <source>_catalog and <source>_schema.
vars: {}
