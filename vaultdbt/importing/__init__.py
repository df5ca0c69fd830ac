"""`vaultdbt import`: a reader describes the source, the proposer models it, and the merger writes the model."""
