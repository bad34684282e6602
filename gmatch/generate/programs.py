"""Graphs that look like the control flow of structured programs."""

import random

import networkx as nx

_STATEMENTS = ["assign", "assign", "call", "load", "store"]


def new_program(size: int, rng: random.Random) -> nx.DiGraph:
    """Start from entry and exit, and keep replacing an edge by a construct."""
    graph = nx.DiGraph()
    graph.add_node(0, label="entry")
    if size > 1:
        graph.add_node(1, label="exit")
        graph.add_edge(0, 1, label="next")

    def add_block(label: str | None = None) -> int:
        graph.add_node(len(graph), label=label or rng.choice(_STATEMENTS))
        return len(graph) - 1

    while len(graph) < size:
        before, after, label = rng.choice(list(graph.edges(data="label")))
        graph.remove_edge(before, after)
        constructs = ["statement", "statement", "statement", "if", "while", "if-else"]
        construct = rng.choice(constructs[: {1: 3, 2: 5}.get(size - len(graph), 6)])
        head = add_block({"statement": None, "while": "loop"}.get(construct, "branch"))
        graph.add_edge(before, head, label=label)
        if construct == "statement":
            graph.add_edge(head, after, label="next")
            continue
        body = add_block()
        graph.add_edge(head, body, label="true")
        graph.add_edge(body, head if construct == "while" else after, label="next")
        otherwise = add_block() if construct == "if-else" else after
        graph.add_edge(head, otherwise, label="false")
        if otherwise != after:
            graph.add_edge(otherwise, after, label="next")
    return graph
