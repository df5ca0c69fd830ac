"""The model as a graph: which tables a diagram shows, and what joins them."""

from dataclasses import dataclass

from vaultdbt.resolve.tables import Bridge, Hierarchy, KeyedTable, Mart, Pit, Table, Vault, VersionedTable

# Fill and outline. Hubs are blue, links green and satellites yellow, as in most Data Vault books and tools.
COLOURS = {
    "hub": ("#cfe3fb", "#2563b0"),
    "link": ("#cdeed6", "#237a45"),
    "satellite": ("#fdf0bd", "#9a7400"),
    "reference": ("#e6e8ec", "#5b6472"),
    "pit": ("#e7dcf8", "#6f45b5"),
    "bridge": ("#fcdfcb", "#b4541b"),
    "hierarchy": ("#d0eff0", "#17787d"),
    "dimension": ("#fbdde6", "#b03a62"),
    "fact": ("#f5bfd0", "#8c2249"),
}


@dataclass(frozen=True)
class Edge:
    child: str
    parent: str
    label: str = ""
    is_derived: bool = False  # the child is a query helper, which can be rebuilt


@dataclass(frozen=True)
class Graph:
    tables: dict[str, Table]
    edges: list[Edge]

    def around(self, hub: str) -> Graph:
        """A hub with all that hangs on it, and its links with their hubs and satellites."""
        near = {edge.child for edge in self.edges if edge.parent == hub}
        links = {name for name in near if self.tables[name].kind == "link"}
        far = {edge.parent for edge in self.edges if edge.child in links}
        far |= {edge.child for edge in self.edges if edge.parent in links}
        names = {hub} | near | far
        return Graph(
            {name: table for name, table in self.tables.items() if name in names},
            [edge for edge in self.edges if edge.child in names and edge.parent in names],
        )


def model_graph(vault: Vault) -> Graph:
    """Edges come from the model, not from foreign keys, which a setting can switch off."""
    tables = {name: table for name, table in vault.tables.items() if table.kind in COLOURS}
    return Graph(tables, [edge for table in tables.values() for edge in _edges(vault, table)])


def _edges(vault: Vault, table: Table) -> list[Edge]:
    match table:
        case VersionedTable(parent=str(parent)):
            return [Edge(table.name, parent)]
        case KeyedTable():
            return [Edge(table.name, hub, _roles(vault, table, hub)) for hub in dict.fromkeys(table.hubs.values())]
        case Pit():
            parents = [table.anchor.name]
        case Bridge():
            parents = [step.link.name for step in (table.start, *table.steps)]
        case Hierarchy():
            parents = [table.link.name]
        case Mart():
            parents = [table.base.name, *(key.parent for key in table.constraints if key.parent)]
            parents += [meeting.dimension.name for meeting in table.meetings]
            parents += [table.same_as.name] if table.same_as else []
        case _:
            parents = []
    return [Edge(table.name, parent, is_derived=True) for parent in dict.fromkeys(parents)]


def _roles(vault: Vault, link: KeyedTable, hub: str) -> str:
    """The link's columns that lead to a hub, unless the only one is simply named after it."""
    columns = [column for column, target in link.hubs.items() if target == hub]
    plain = vault.naming.role_key.replace("{name}", vault.tables[hub].subject)
    return "" if columns == [plain] else ", ".join(columns)
