"""Asks Graphviz where each box and line goes, so that the page needs no layout code."""

from typing import Any

from pygraphviz import AGraph  # type: ignore[import-untyped]

from vaultdbt.map.graph import Edge, Graph

_POINTS_PER_INCH = 72
_BOX_HEIGHT, _LEAST_WIDTH, _PADDING = 44, 150, 26
_LETTER_WIDTH = 7.9  # of the page's monospace font
_MOST_IN_COLUMNS = 40  # beyond this, columns grow too tall for a screen


def diagrams(graph: Graph) -> dict[str, Any]:
    """The whole model, and each hub's neighbourhood."""
    hubs = [name for name, table in graph.tables.items() if table.kind == "hub"]
    return {
        "whole": _in_columns(graph, hubs) if len(graph.tables) <= _MOST_IN_COLUMNS else _in_clusters(graph),
        "around": {hub: _in_columns(graph.around(hub), [hub]) for hub in hubs},
    }


def _in_columns(graph: Graph, centres: list[str]) -> dict[str, Any]:
    """From left to right: what describes the centres, the centres, their links, and what those lead to."""

    def ends(edge: Edge) -> tuple[str, str]:
        from_link = graph.tables[edge.child].kind == "link"
        child_first = (edge.parent in centres) != from_link and graph.tables[edge.child].kind != "bridge"
        return (edge.child, edge.parent) if child_first else (edge.parent, edge.child)

    drawing = _boxes(graph, rankdir="LR", nodesep=0.25, ranksep=1.0)
    drawing.edge_attr.update(tailport="e", headport="w")
    for edge in graph.edges:
        drawing.add_edge(*ends(edge))
    drawing.layout("dot")
    return _positions(graph, drawing)


def _in_clusters(graph: Graph) -> dict[str, Any]:
    """Short edges keep satellites by their parent, and long ones keep the hubs apart."""
    drawing = _boxes(graph, mode="sgd", overlap="vpsc", sep="+9", pack=40, start=1)
    for edge in graph.edges:
        drawing.add_edge(edge.child, edge.parent, len=3.0 if graph.tables[edge.child].kind == "link" else 1.3)
    drawing.layout("neato")
    return _positions(graph, drawing)


def _boxes(graph: Graph, **settings: Any) -> Any:
    # Without labels, Graphviz needs no fonts and gives the same result on every machine.
    drawing = AGraph(**settings)
    drawing.node_attr.update(shape="box", fixedsize=True, label="", height=_BOX_HEIGHT / _POINTS_PER_INCH)
    for name in graph.tables:
        drawing.add_node(name, width=_width(name) / _POINTS_PER_INCH)
    return drawing


def _width(name: str) -> int:
    return max(_LEAST_WIDTH, round(len(name) * _LETTER_WIDTH) + _PADDING)


def _positions(graph: Graph, drawing: Any) -> dict[str, Any]:
    boxes = [[name, *_point(drawing.get_node(name).attr["pos"]), _width(name), _BOX_HEIGHT] for name in graph.tables]
    lines = [
        {**vars(edge), "points": [_point(p) for p in drawing.get_edge(edge.child, edge.parent).attr["pos"].split()]}
        for edge in graph.edges
    ]
    return {"boxes": boxes, "lines": lines}


def _point(text: str) -> tuple[int, int]:
    """Graphviz counts upwards, and SVG downwards."""
    x, y = text.split(",")
    return round(float(x)), -round(float(y))
