"""Talks to the warehouse, always through the project's own dbt profile."""
