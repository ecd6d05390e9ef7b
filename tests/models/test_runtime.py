import numpy as np

from linkage.models.loading import load
from linkage.models.runtime import Transformer, run_in_batches
from linkage.models.spec import ModelSpec
from linkage.settings import DEFAULT_ENCODER

TITLES = ["Aspirin after stroke", "A phase 2 study of QX-4417 in advanced kidney cancer", "Yoga for pain"]


def test_eight_bit_vectors_stay_close_to_the_stock_ones():
    spec = ModelSpec(DEFAULT_ENCODER, "encoder")
    assert (Transformer(spec).run(TITLES) * run_in_batches(load(spec), TITLES)).sum(1).mean() >= 0.99


def test_a_text_scores_the_same_whatever_is_beside_it():
    encoder = Transformer(ModelSpec(DEFAULT_ENCODER, "encoder"))
    assert np.array_equal(encoder.run(TITLES)[0], encoder.run(TITLES[:1])[0])
