"""The model as a Mermaid flowchart."""

import re

from vaultdbt.map.graph import COLOURS, model_graph
from vaultdbt.resolve.tables import Vault


def mermaid(vault: Vault) -> str:
    graph = model_graph(vault)
    # The prefix keeps a table called `end` or `class` from being a keyword.
    lines = [f"t_{name}[{_text(name)}]:::{table.kind}" for name, table in graph.tables.items()]
    for edge in graph.edges:
        label = f"|{_text(edge.label)}|" if edge.label else ""
        lines.append(f"t_{edge.child} {'-.->' if edge.is_derived else '-->'}{label} t_{edge.parent}")
    lines += [f"classDef {kind} fill:{fill},stroke:{line},color:#1c2430" for kind, (fill, line) in COLOURS.items()]
    return "flowchart LR\n" + "".join(f"    {line}\n" for line in lines)


def _text(text: str) -> str:
    """Labels are Markdown and HTML, so all but letters, digits and inner underscores become entity codes."""
    return '"' + re.sub(r"[^\w ,]|(?<![^\W_])_", lambda found: f"#{ord(found[0])};", text) + '"'
