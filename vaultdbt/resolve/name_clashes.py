"""Refuses a constraint's name or a table's former name that another table has."""

from vaultdbt.resolve.context import Context


def check_name_clashes(context: Context) -> None:
    owners: dict[str, str] = {}
    for table in context.tables.values():
        written = context.written_at[table.name]
        for position, key in enumerate(table.constraints):
            owner = f"{table.name} (key {position + 1})"
            if owners.setdefault(key.name, owner) != owner and not context.problems.found:
                context.problems.add(written, f"{owner} and {owners[key.name]} both get the constraint {key.name}.")
        if table.renamed_from in context.tables:
            context.problems.add(written, f"{table.name} is renamed from {table.renamed_from}, which still exists.")
