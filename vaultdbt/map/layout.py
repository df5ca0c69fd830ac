"""Asks Graphviz where each box and line goes, so that the page needs no layout code."""

from math import ceil
from typing import Any

from pygraphviz import AGraph  # type: ignore[import-untyped]

from vaultdbt.map.graph import Edge, Graph

_POINTS_PER_INCH = 72
_BOX_HEIGHT, _LEAST_WIDTH, _PADDING, _GAP = 44, 160, 26, 5
_LETTER_WIDTH = 7.9  # of the page's monospace font
_MOST_IN_COLUMNS = 30  # beyond this, columns grow too tall for a screen
_MOST_UNDER_ONE_ANOTHER = 8
_STRETCH = 1.75  # neato draws a round figure, and screens are wide

Stacks = dict[str, list[str]]  # Graphviz places each as one box: a table, and the tables that are drawn under it


def diagrams(graph: Graph) -> dict[str, Any]:
    """The whole model, and each hub's neighbourhood."""
    hubs = [name for name, table in graph.tables.items() if table.kind == "hub"]
    return {"whole": _layout(graph, hubs), "around": {hub: _layout(graph.around(hub), [hub]) for hub in hubs}}


def _layout(graph: Graph, centres: list[str]) -> dict[str, Any]:
    return _in_columns(graph, centres) if len(graph.tables) <= _MOST_IN_COLUMNS else _in_stacks(graph)


def _in_columns(graph: Graph, centres: list[str]) -> dict[str, Any]:
    """From left to right: what describes the centres, the centres, their links, and what those lead to."""

    def ends(edge: Edge) -> tuple[str, str]:
        kind = graph.tables[edge.child].kind
        child_first = (edge.parent in centres) != (kind == "link") and kind != "bridge"
        return (edge.child, edge.parent) if child_first else (edge.parent, edge.child)

    stacks = {name: [name] for name in graph.tables}
    drawing = _drawing(stacks, 1, rankdir="LR", nodesep=0.25, ranksep=0.9)
    drawing.edge_attr.update(tailport="e", headport="w")
    drawing.add_edges_from(map(ends, graph.edges))
    drawing.layout("dot")
    return _positions(graph, stacks, drawing, 1)


def _in_stacks(graph: Graph) -> dict[str, Any]:
    """Satellites and PITs stand under their parent, so that only hubs and links need lines."""
    hanging = {e.child: e.parent for e in graph.edges if graph.tables[e.child].kind in ("satellite", "pit")}
    stacks = {name: [name] for name in graph.tables if name not in hanging}
    for child, parent in hanging.items():
        stacks[parent].append(child)
    # Seen from afar, many hubs need room for their names.
    inches, margin = (2.8, "+12,16") if len(stacks) < 60 else (3.4, "+50,16")
    drawing = _drawing(stacks, _STRETCH, mode="sgd", start=1, overlap="vpsc", sep=margin, packmode="graph")
    drawing.add_edges_from(((e.child, e.parent) for e in graph.edges if e.child not in hanging), len=inches)
    drawing.layout("neato")
    return _positions(graph, stacks, drawing, _STRETCH)


def _drawing(stacks: Stacks, stretch: float, **settings: Any) -> Any:
    # Without labels, Graphviz needs no fonts.
    drawing = AGraph(**settings)
    drawing.node_attr.update(shape="box", fixedsize=True, label="")
    for name, stack in stacks.items():
        width, height = _size(_cells(stack))
        drawing.add_node(name, width=width / stretch / _POINTS_PER_INCH, height=height / _POINTS_PER_INCH)
    return drawing


def _cells(stack: list[str]) -> list[tuple[int, int, int]]:
    """Each table's left, top and width within its stack. The first spans all columns of the others."""
    width = max(_LEAST_WIDTH, round(max(map(len, stack)) * _LETTER_WIDTH) + _PADDING)
    columns = max(1, ceil((len(stack) - 1) / _MOST_UNDER_ONE_ANOTHER))
    places = (divmod(n, columns) for n in range(len(stack) - 1))
    under = [(column * (width + _GAP), (row + 1) * (_BOX_HEIGHT + _GAP), width) for row, column in places]
    return [(0, 0, columns * (width + _GAP) - _GAP), *under]


def _size(cells: list[tuple[int, int, int]]) -> tuple[int, int]:
    return cells[0][2], cells[-1][1] + _BOX_HEIGHT


def _positions(graph: Graph, stacks: Stacks, drawing: Any, stretch: float) -> dict[str, Any]:
    boxes, frames = [], []
    for head, stack in stacks.items():
        cells = _cells(stack)
        (x, y), (width, height) = _point(drawing.get_node(head).attr["pos"], stretch), _size(cells)
        for name, (left, top, own) in zip(stack, cells, strict=True):
            boxes.append([name, x + left + (own - width) // 2, y + top + (_BOX_HEIGHT - height) // 2, own, _BOX_HEIGHT])
        if len(stack) > 1:
            frames.append([x, y, width + 2 * _GAP, height + 2 * _GAP])
    lines = []
    for edge in graph.edges:
        curve = drawing.get_edge(edge.child, edge.parent).attr["pos"] if edge.child in stacks else ""
        lines.append({**vars(edge), "points": [_point(point, stretch) for point in curve.split()]})
    return {"boxes": boxes, "frames": frames, "lines": lines}


def _point(text: str, stretch: float) -> tuple[int, int]:
    """Graphviz counts upwards, and SVG downwards."""
    x, y = text.split(",")
    return round(float(x) * stretch), -round(float(y))
