import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from linkage.profiles.items import Items
from linkage.profiles.term_sets import TermSets
from linkage.text.normalise import fold
from linkage.text.words import words

PIECES = "phase II / 3 non - small MK 3475 covid 19 type 2 neo adjuvant radiation therapy the é , arm".split()
TEXTS = st.lists(st.lists(st.sampled_from([*PIECES, " ", " "])).map("".join), min_size=1)
SETS = st.sets(st.sampled_from("abcdef"))


@given(TEXTS)
def test_a_batch_is_read_as_each_text_alone_would_be(texts):
    read = Items.of(pl.Series(texts, dtype=pl.String)).map(fold).words().lists()
    assert read.to_list() == list(map(words, texts))


@given(st.lists(st.tuples(SETS, SETS), min_size=1))
def test_term_sets_count_as_sets_do(pairs):
    first, second = (
        TermSets.of(Items.of(pl.Series([sorted(one) * 2 for one in side], dtype=pl.List(pl.String))))
        for side in zip(*pairs, strict=True)
    )
    found = np.array([(first & second).weight, (first | second).weight, (first - second).count]).T
    assert found.tolist() == [[len(a & b), len(a | b), len(a - b)] for a, b in pairs]
