import re

import numpy as np
import pytest

from linkage.errors import UnavailableError
from linkage.models.cache import CachedModel
from linkage.models.loading import load
from linkage.models.runtime import Transformer, run_in_batches
from linkage.models.spec import ModelSpec
from linkage.settings import DEFAULT_ENCODER, MODEL_REVISIONS
from linkage.weights import OUTCOME_ADAPTER, RERANKER_ADAPTER

TITLES = ["Aspirin after stroke", "A phase 2 study of QX-4417 in advanced kidney cancer", "Yoga for pain"]


def test_eight_bit_vectors_stay_close_to_the_stock_ones():
    spec = ModelSpec(DEFAULT_ENCODER, "encoder")
    assert (Transformer(spec).run(TITLES) * run_in_batches(load(spec), TITLES)).sum(1).mean() >= 0.99


def test_a_text_scores_the_same_whatever_is_beside_it():
    encoder = Transformer(ModelSpec(DEFAULT_ENCODER, "encoder"))
    # Only texts of one length can share a batch.
    texts = ["aspirin after stroke", "yoga for pain", "music during surgery", "tea against cancer"]
    alone = np.concatenate([encoder.run([text]) for text in texts])
    assert not np.array_equal(encoder.run(texts, batch_size=4), alone)
    assert np.array_equal(CachedModel(encoder, None, "Encoding").run(texts), alone.astype(np.float16))


@pytest.mark.parametrize("spec", [ModelSpec(DEFAULT_ENCODER, "encoder"), ModelSpec(str(RERANKER_ADAPTER), "pair")])
def test_default_models_are_fetched_at_their_pinned_revision(spec, monkeypatch):
    assert re.fullmatch("[0-9a-f]{40}", spec.revision)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setitem(MODEL_REVISIONS, spec.base, "0" * 40)
    with pytest.raises(UnavailableError):
        load(spec)


@pytest.mark.parametrize("adapter", [RERANKER_ADAPTER, OUTCOME_ADAPTER])
def test_an_adapter_is_added_as_peft_adds_it(adapter):
    import torch
    from peft import PeftModel

    from linkage.models.loading import load, load_classifier

    spec = ModelSpec(str(adapter), "pair")
    merged = PeftModel.from_pretrained(load_classifier(spec.base)[0], adapter).merge_and_unload()
    torch.testing.assert_close(load(spec).model.state_dict(), merged.state_dict())
