"""Hierarchies, and the queries that users write themselves."""

from vaultdbt.model import spec
from vaultdbt.model.settings import Layer
from vaultdbt.resolve.context import Context
from vaultdbt.resolve.entities import Entities
from vaultdbt.resolve.keyed import keyed_table
from vaultdbt.resolve.names import check_letter_case
from vaultdbt.resolve.satellites import Satellites
from vaultdbt.resolve.stages import refs_in
from vaultdbt.resolve.tables import Calendar, Column, Hierarchy, KeyedTable, Query


def add_queries(context: Context) -> None:
    sections: list[tuple[str, Layer, dict[str, spec.Query]]] = [
        ("composite", "business", context.model.composites),
        ("output", "mart", context.model.outputs),
    ]
    for kind, layer, queries in sections:
        check_letter_case(queries, kind, context.problems)
        for name, query in queries.items():
            notes = {n: spec.Column(type=c) if isinstance(c, str) else c for n, c in query.columns.items()}
            table = Query(
                name=context.table_name("{name}", name, kind, query),
                kind=kind,
                subject=name,
                **context.common(query, layer, ""),
                columns=tuple(
                    Column(n, context.type_of(c.type), description=c.description, personal=c.personal)
                    for n, c in notes.items()
                ),
                reads=refs_in(query.sql),
                sql=query.sql,
            )
            context.add(table, name)


def add_hierarchies(context: Context, entities: Entities, satellites: Satellites) -> None:
    check_letter_case(context.model.hierarchies, "hierarchy", context.problems)
    for name, section in context.model.hierarchies.items():
        link = keyed_table(context, entities, section.link, f"hierarchy '{name}'", "link")
        if not link:
            continue
        relation = entities.links[section.link]
        unknown = [role for role in (section.child, section.parent) if role not in relation.roles]
        for role in filter(None, unknown):
            context.problems.unknown(role, f"link '{section.link}' has no role", relation.roles)
        if unknown:
            continue
        hub = context.tables[relation.roles[section.child].table]
        if section.child == section.parent or hub.name != relation.roles[section.parent].table:
            context.problems.add(name, f"hierarchy '{name}' needs two different roles of the same hub.")
        assert isinstance(hub, KeyedTable)
        effectivity = satellites.effectivity.get(link.name)
        table = Hierarchy(
            name=context.table_name(context.naming.hierarchy, name, "hierarchy", section),
            kind="hierarchy",
            subject=name,
            **context.common(section, "business", f"Each {hub.subject} with itself and all above it."),
            columns=(
                context.hash_column("ancestor_hk", f"The {hub.subject} above."),
                context.hash_column("descendant_hk", f"The {hub.subject} below."),
                Column("depth", "int", description="The steps between them; 0 where they are the same."),
                Column(
                    "path",
                    "string",
                    description="The business keys from the ancestor down to the descendant.",
                    personal=any(column.personal for column in hub.columns),
                ),
                Column("is_root", "boolean", description="Nothing is above the ancestor."),
                Column("is_leaf", "boolean", description="Nothing is below the descendant."),
            ),
            reads=(hub.name, link.name, *([effectivity.name] if effectivity else [])),
            materialized="vault_table",
            anchor=hub,
            calendar=Calendar(None, None, None, {}),
            rebuild=False,
            link=link,
            effectivity=effectivity,
            child=relation.role_keys[section.child],
            parent=relation.role_keys[section.parent],
        )
        context.add(table, name)
