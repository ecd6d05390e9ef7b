"""Loading a model with torch, from the hub or a folder."""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

from linkage.errors import InputError, UnavailableError
from linkage.models.spec import ADAPTER_CONFIG, ADAPTER_WEIGHTS, ModelSpec
from linkage.settings import MODEL_REVISIONS
from linkage.storage.files import read_json

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
logging.getLogger("sentence_transformers").setLevel(logging.ERROR)


class Network(torch.nn.Module):
    """Either kind of model behind one signature, for export and for a GPU."""

    def __init__(self, model: Any, tokenizer: Any, kind: str) -> None:
        super().__init__()
        self.model, self.tokenizer, self.kind = model, tokenizer, kind

    def forward(self, ids: torch.Tensor, segments: torch.Tensor, mask: torch.Tensor | None = None) -> torch.Tensor:
        features = {"input_ids": ids, "attention_mask": torch.ones_like(ids) if mask is None else mask}
        if self.kind == "encoder":
            return torch.nn.functional.normalize(self.model(features)["sentence_embedding"])
        if "token_type_ids" in self.tokenizer.model_input_names:
            features["token_type_ids"] = segments
        return self.model(**features).logits

    def weights_digest(self) -> str:
        hashed = hashlib.blake2b(digest_size=12)
        for parameter in self.parameters():
            hashed.update(parameter.detach().cpu().numpy().tobytes())
        return hashed.hexdigest()


@contextmanager
def explaining_failure(source: str) -> Iterator[None]:
    try:
        yield
    # The hub client, its HTTP library and each model class raise their own kinds.
    except Exception as error:
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise UnavailableError(
            f"Cannot load the model {source}: {cause} "
            "Check the name and the connection to huggingface.co, or name a folder that holds the model."
        ) from error


def load_classifier(source: str) -> tuple[Any, Any]:
    with explaining_failure(source):
        revision = MODEL_REVISIONS.get(source)
        model = transformers.AutoModelForSequenceClassification.from_pretrained(source, num_labels=1, revision=revision)
        return model, transformers.AutoTokenizer.from_pretrained(source, revision=revision)


def load(spec: ModelSpec) -> Network:
    if spec.kind == "encoder":
        from sentence_transformers import SentenceTransformer

        with explaining_failure(spec.source):
            encoder = SentenceTransformer(spec.source, device="cpu", revision=MODEL_REVISIONS.get(spec.source))
        return Network(encoder, encoder.tokenizer, spec.kind).eval()
    base, tokenizer = load_classifier(spec.base)
    if spec.is_adapter:
        _add_adapter(base, Path(spec.source))
    return Network(base, tokenizer, spec.kind).eval()


def _add_adapter(model: Any, folder: Path) -> None:
    """LoRA adds the product of two thin matrices to a weight. Only training needs peft, so a server can do without."""
    config, weights = read_json(folder / ADAPTER_CONFIG), model.state_dict()
    stored = transformers.modeling_utils.load_state_dict(str(folder / ADAPTER_WEIGHTS))
    adapter = {name.removeprefix("base_model.model."): tensor.float() for name, tensor in stored.items()}
    for name, tensor in adapter.items():
        if "lora_A." in name:
            change = adapter[name.replace("lora_A.", "lora_B.")] @ tensor
            weights[name.replace("lora_A.", "")].add_(change * config["lora_alpha"] / config["r"])
        elif "lora_B." not in name:
            weights[name].copy_(tensor)


def resolve_device(name: str) -> torch.device:
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if name == "auto":
        return accelerator or torch.device("cpu")
    if name != "cpu" and (accelerator is None or name.partition(":")[0] != accelerator.type):
        raise InputError(
            f"torch finds no device '{name}' here. Use --device cpu, or auto to take a GPU if there is one."
        )
    return torch.device(name)
