"""The data tests and meta of each model's columns."""

from vaultdbt.resolve.tables import Properties, Stage, Table, Vault


class ColumnProperties:
    def __init__(self, vault: Vault) -> None:
        self.meta_by_origin = {
            f"{stage.feed_name}.{name}": properties.meta
            for stage in vault.tables.values()
            if isinstance(stage, Stage)
            for name, properties in stage.column_properties.items()
        }

    def of(self, table: Table) -> dict[str, Properties]:
        """A source column's meta follows it through the vault. Its tests stay on the stage: a ghost would fail them."""
        names = {found.source_name: found.name for found in table.inputs} if isinstance(table, Stage) else {}
        found = {names.get(name, name): own for name, own in table.column_properties.items()}
        for column in table.columns if self.meta_by_origin else ():
            metas = [self.meta_by_origin.get(origin, {}) for origin in column.origins if column.purpose != "hash_key"]
            if any(metas):
                found.setdefault(column.name, Properties([], {k: v for meta in metas[::-1] for k, v in meta.items()}))
        return found
