"""Cytoscape's simple interaction format: a node, an interaction, and the nodes that it reaches."""

import re

import networkx as nx

from gmatch.assembling import graph_of, one_way
from gmatch.formats.draft import Draft
from gmatch.formats.source import Source

_FROM_A_SPREADSHEET = re.compile(r'^"|\s"|[,;](\s|$)|^[^\s,;]++([,;][^\s,;0-9][^\s,;]*+){2}')


def read_sif(source: Source) -> list[nx.Graph]:
    # As in Cytoscape: names may have spaces if there is a tab, and a repeated edge counts once.
    separator = "\t" if any("\t" in line for _, line in source.lines()) else None
    draft, seen = Draft(source), set()
    for number, line in source.lines():
        u, *rest = filter(None, map(str.strip, line.split(separator)))
        if len(rest) == 1:
            raise source.error("an interaction needs a node on each side", number)
        if separator and not rest and len(u.split()) > 2:
            raise source.error("this line has spaces where others have tabs; use tabs", number)
        if separator is None and _FROM_A_SPREADSHEET.search(line):
            raise source.error("SIF has no quotes or commas; set names apart with tabs", number)
        for node in u, *rest[1:]:
            draft.nodes.setdefault(node, {})
        for v in rest[1:]:
            if (u, rest[0], v) not in seen:
                seen.add((u, rest[0], v))
                draft.add_edge(u, v, {"interaction": rest[0]}, number)
    if not source.directed and (once := one_way(draft.edges)):
        return [graph_of(draft.nodes, once, False, {})]
    return [draft.graph(source.directed)] if draft.nodes else []
