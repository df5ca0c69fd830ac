"""Shows the resolved vault: as one HTML page, as Mermaid and as DBML."""
