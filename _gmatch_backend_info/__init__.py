"""What NetworkX reads on every import. It stands apart from gmatch so as to import nothing."""

_FUNCTIONS = (
    "graph_edit_distance",
    "optimal_edit_paths",
    "optimize_edit_paths",
    "optimize_graph_edit_distance",
)


def backend_info() -> dict[str, object]:
    return {
        "backend_name": "gmatch",
        "project": "gmatch-ged",
        "package": "gmatch",
        "short_summary": "Fast graph edit distance with proven bounds.",
        "functions": {name: {} for name in _FUNCTIONS},
    }
