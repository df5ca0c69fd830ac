"""Turns a Data Vault model in YAML into a dbt project."""
