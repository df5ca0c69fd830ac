"""`vaultdbt import project`: the model of a vault that AutomateDV or datavault4dbt loads today."""
