"""Times vaultdbt, alone or beside other loaders."""
