"""Running a model: 8-bit ONNX on the CPU, torch on a GPU."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np

from linkage.models.conversions import NETWORK, TOKENIZER, Conversion
from linkage.models.spec import MAX_TOKENS, ModelSpec
from linkage.settings import cores, model_cache
from linkage.text.normalise import digest

Text = str | tuple[str, str]

# Part of every stored vector's and score's key: change it when the conversion or the tokenising changes.
_RECIPE = f"smoothed-int8-{MAX_TOKENS}"
_GPU_BATCH = 256


class Transformer:
    """Loads on first use, so that a run with nothing new to read loads nothing."""

    def __init__(self, spec: ModelSpec, device: str = "cpu") -> None:
        self.spec, self.device = spec, device

    @cached_property
    def identity(self) -> str:
        """Changes with the weights. Vectors from a GPU and from the CPU are close enough to share an index."""
        return digest(self._conversion.weights(), _RECIPE)

    def run(self, texts: Sequence[Text], batch_size: int = 1) -> np.ndarray:
        """One row for each text or pair: a unit vector, or the log-odds alone.

        Batches are faster, but 8-bit rounding then lets a text's neighbours move its result a little.
        That is harmless in search. Scores go one at a time, so that no row's decision depends on another row.
        """
        if self._gpu_network is not None:
            return run_in_batches(self._gpu_network, texts)
        session = self._session
        names = [node.name for node in session.get_inputs()]
        encodings = self._tokenizer.encode_batch(list(texts))
        of_length: dict[int, list[int]] = {}  # equal lengths need no padding
        for index, encoding in enumerate(encodings):
            of_length.setdefault(len(encoding), []).append(index)
        batches = [same[at : at + batch_size] for same in of_length.values() for at in range(0, len(same), batch_size)]

        def run_batch(batch: list[int]) -> np.ndarray:
            feed = {"ids": [encodings[i].ids for i in batch], "segments": [encodings[i].type_ids for i in batch]}
            return np.asarray(session.run(None, {name: np.array(feed[name], np.int64) for name in names})[0])

        with ThreadPoolExecutor(cores()) as pool:
            return np.concatenate(list(pool.map(run_batch, batches)))[np.argsort(np.concatenate(batches))]

    @cached_property
    def _conversion(self) -> Conversion:
        return Conversion(self.spec, model_cache() / digest(self.spec.key(), _RECIPE))

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = self._conversion.load(TOKENIZER, Tokenizer.from_file)
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_TOKENS)
        return tokenizer

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        return self._conversion.load(
            NETWORK, lambda path: onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        )

    @cached_property
    def _gpu_network(self) -> Any:
        if self.device == "cpu":
            return None
        from linkage.models.loading import load, resolve_device

        device = resolve_device(self.device)
        return None if device.type == "cpu" else load(self.spec).to(device)


def run_in_batches(network: Any, texts: Sequence[Text], batch_size: int = _GPU_BATCH) -> np.ndarray:
    """Run a torch `Network` where it lies, over batches of like length."""
    import torch

    order = np.argsort([len("".join(text)) for text in texts], kind="stable")
    outputs = []
    with torch.inference_mode():
        for start in range(0, len(order), batch_size):
            batch = [texts[index] for index in order[start : start + batch_size]]
            outputs.append(network(*tensors(network, batch)).float().cpu().numpy())
    return np.concatenate(outputs)[np.argsort(order)]


def tensors(network: Any, texts: Sequence[Text]) -> list[Any]:
    encoded = network.tokenizer(
        list(texts),
        padding=True,
        truncation=True,
        max_length=MAX_TOKENS,
        return_tensors="pt",
        return_token_type_ids=True,
    ).to(next(network.parameters()).device)
    return [encoded["input_ids"], encoded["token_type_ids"], encoded["attention_mask"]]
