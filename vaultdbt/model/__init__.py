"""Step 1: from YAML files to a typed model in which every name knows its place."""
