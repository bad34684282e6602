"""Score a parser's meaning graphs against their references, with exact Smatch."""

import gmatch

references = """
# ::snt The boy wants to go.
(w / want-01 :ARG0 (b / boy) :ARG1 (g / go-02 :ARG0 b))

# ::snt The cat did not sleep.
(s / sleep-01 :polarity - :ARG0 (c / cat))
"""
predictions = [
    "(x / want-01 :ARG0 (y / boy) :ARG1 (z / go-02))",
    "(x / cat :ARG0-of (y / sleep-01 :polarity -))",
]

corpus = gmatch.smatch_corpus(predictions, references)
for pair in corpus.pairs:
    print(f"{pair.matched} of {pair.sizes[1]} triples, with the map {pair.mapping}")
print(f"precision {corpus.precision:.3f}, recall {corpus.recall:.3f}, F1 {corpus.f1:.3f}")
