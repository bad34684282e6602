"""The method "auto": the search for a fixed amount of work, with alignment for large pairs."""

from gmatch.classical.engine import Allowance
from gmatch.packing.comparison import Comparison
from gmatch.solving.methods.align import Align
from gmatch.solving.methods.local import LOCAL_ALLOWANCE
from gmatch.solving.methods.search import MOST_SEARCHED_NODES


class Auto(Align):
    seconds = 0.5
    aims_for_proof = True
    allowance = Allowance(7e8, 0.0, 7e8)
    fewest_aligned_nodes = 300
    most_searched_nodes = MOST_SEARCHED_NODES
    opening = LOCAL_ALLOWANCE

    def advice(self, comparison: Comparison) -> str:
        if max(comparison.left.most[0], comparison.right.most[0]) > self.most_searched_nodes:
            return "Graphs this large are aligned, not searched. Use"
        if self.options.timeout is None:
            return 'Use method="exact" to search on, or'
        return super().advice(comparison)
