"""Rank drugs by their distance from morphine, and draw the core that it shares with the nearest.

Usage: python examples/compare_molecules.py [PICTURE]
"""

import sys

from gmatch import chem

morphine = "CN1CCC23c4c5ccc(O)c4OC2C(O)C=CC3C1C5"
drugs = {
    "aspirin": "CC(=O)Oc1ccccc1C(=O)O",
    "hydrocodone": "COc1ccc2CC3C4CCC(=O)C5Oc1c2C45CCN3C",
    "naloxone": "C=CCN1CCC23c4c5ccc(O)c4OC2C(=O)CCC3(O)C1C5",
    "tramadol": "COc1cccc(c1)C1(O)CCCCC1CN(C)C",
}

distances = chem.mces_distance(morphine, drugs.values(), threshold=10)
for distance, name in sorted(zip(distances, drugs, strict=True)):
    print(f"{name}: {'at least ' * bool(distance > 10)}{distance:g}")

nearest = drugs[list(drugs)[distances.argmin()]]
core = chem.common_core(morphine, nearest, connected=True, ring_matches_ring=True)
print(f"core of {core.size} bonds, similarity {core.similarity:.2f}: {core.smarts}")
if sys.argv[1:]:
    chem.draw(morphine, nearest, core).save(sys.argv[1])
