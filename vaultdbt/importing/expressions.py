"""The few pieces of SQL that an import writes into a model. They run on both engines, and names stay names."""

from collections.abc import Iterable

from vaultdbt.render.escaping import jinja_literal
from vaultdbt.resolve.names import dbt_source_names
from vaultdbt.resolve.reserved import is_bare


def quoted(column: str) -> str:
    return column if is_bare(column) else f"{{{{ vault_quote({jinja_literal(column)}) }}}}"


def looked_up(source: str, own_schema: str | None, table: str, column: str, matches: Iterable[tuple[str, str]]) -> str:
    """The same as `looked_up_in`, for a table of the model."""
    return looked_up_in(dbt_source_names(source, own_schema, table), column, matches, f"{source}.{table}")


def looked_up_in(origin: tuple[str, ...], column: str, matches: Iterable[tuple[str, str]], label: str = "") -> str:
    """A column of a dbt model, or of a dbt source's table. `matches` pairs this table's columns with that one's.

    The other table's columns are renamed, so that none hides a column of this one. Two different values stop the load.
    """
    pairs = list(enumerate(matches, start=1))
    theirs = "".join(f"{quoted(other)} as _match_{n}, " for n, (_, other) in pairs)
    condition = " and ".join(f"_match_{n} = {quoted(own)}" for n, (own, _) in pairs)
    message = jinja_literal(f"{label or '.'.join(origin)} gives more than one {column} for one row.")
    relation = f"{'source' if origin[1:] else 'ref'}({', '.join(map(jinja_literal, origin))})"
    return (
        f"select case when min(_found) <> max(_found) then {{{{ vault_sql('fail', vault_text({message})) }}}} "
        f"else max(_found) end from (select {theirs}{quoted(column)} as _found "
        f"from {{{{ {relation} }}}}) as parent where {condition}"
    )


def only_with(column: str, others: Iterable[str]) -> str:
    return f"case when {' and '.join(f'{quoted(other)} is not null' for other in others)} then {quoted(column)} end"


def from_epoch_millis(column: str) -> str:
    return f"{{{{ vault_sql('from_micros', 'cast(' ~ vault_quote({jinja_literal(column)}) ~ ' as bigint) * 1000') }}}}"


def is_one_of(column: str, *texts: str) -> str:
    return f"lower(cast({quoted(column)} as string)) in ({', '.join(map(repr, texts))})"
