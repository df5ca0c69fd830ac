"""Asks Graphviz where each box and line goes, so that the page needs no layout code."""

from typing import Any

from pygraphviz import AGraph  # type: ignore[import-untyped]

from vaultdbt.map.graph import Edge, Graph

_POINTS_PER_INCH = 72
_BOX_HEIGHT, _LEAST_WIDTH, _PADDING, _GAP = 44, 160, 26, 5
_LETTER_WIDTH = 7.9  # of the page's monospace font
_MOST_IN_COLUMNS = 30  # beyond this, columns grow too tall for a screen
_SCREEN_RATIO = 0.52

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
    drawing = _drawing(stacks, rankdir="LR", nodesep=0.25, ranksep=0.9)
    drawing.edge_attr.update(tailport="e", headport="w")
    drawing.add_edges_from(map(ends, graph.edges))
    drawing.layout("dot")
    return _positions(graph, stacks, drawing)


def _in_stacks(graph: Graph) -> dict[str, Any]:
    """Satellites and PITs stand under their parent, so that only hubs and links need lines."""
    hanging = {e.child: e.parent for e in graph.edges if graph.tables[e.child].kind in ("satellite", "pit")}
    stacks = {name: [name] for name in graph.tables if name not in hanging}
    for child, parent in hanging.items():
        stacks[parent].append(child)
    drawing = _drawing(stacks, mode="sgd", start=1, overlap="vpsc", sep="+16", ratio=_SCREEN_RATIO)
    inches = 2.4 if len(stacks) < 60 else 3.4  # seen from afar, many hubs need room for their names
    drawing.add_edges_from(((e.child, e.parent) for e in graph.edges if e.child not in hanging), len=inches)
    drawing.layout("neato")
    return _positions(graph, stacks, drawing)


def _drawing(stacks: Stacks, **settings: Any) -> Any:
    # Without labels, Graphviz needs no fonts.
    drawing = AGraph(**settings)
    drawing.node_attr.update(shape="box", fixedsize=True, label="")
    for name, stack in stacks.items():
        width, height = _size(stack)
        drawing.add_node(name, width=width / _POINTS_PER_INCH, height=height / _POINTS_PER_INCH)
    return drawing


def _size(stack: list[str]) -> tuple[int, int]:
    width = max(_LEAST_WIDTH, round(max(map(len, stack)) * _LETTER_WIDTH) + _PADDING)
    return width, len(stack) * (_BOX_HEIGHT + _GAP) - _GAP


def _positions(graph: Graph, stacks: Stacks, drawing: Any) -> dict[str, Any]:
    boxes, frames = [], []
    for head, stack in stacks.items():
        (x, y), (width, height) = _point(drawing.get_node(head).attr["pos"]), _size(stack)
        top = y - (height - _BOX_HEIGHT) // 2
        boxes += [[name, x, top + n * (_BOX_HEIGHT + _GAP), width, _BOX_HEIGHT] for n, name in enumerate(stack)]
        frames += [[x, y, width + 2 * _GAP, height + 2 * _GAP]] * (len(stack) > 1)
    lines = []
    for edge in graph.edges:
        curve = drawing.get_edge(edge.child, edge.parent).attr["pos"] if edge.child in stacks else ""
        lines.append({**vars(edge), "points": [_point(point) for point in curve.split()]})
    return {"boxes": boxes, "frames": frames, "lines": lines}


def _point(text: str) -> tuple[int, int]:
    """Graphviz counts upwards, and SVG downwards."""
    x, y = text.split(",")
    return round(float(x)), -round(float(y))
