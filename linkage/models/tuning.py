"""Fine-tuning a BERT-family model on pairs of texts, as a small LoRA adapter."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict
from safetensors.torch import save_file

from linkage.models.loading import Network, load_classifier, resolve_device
from linkage.models.runtime import tensors
from linkage.models.spec import ADAPTER_CONFIG, ADAPTER_WEIGHTS
from linkage.progress import progress
from linkage.storage.files import replacing, write_json

Pair = tuple[str, str]

_RANK = 16
_LEARNING_RATE = 1e-3
_PAIRS_PER_BATCH = 32
_BATCHES_SORTED_TOGETHER = 20


@dataclass(frozen=True)
class Example:
    """One labelled pair, or several that share a first text and compete."""

    pairs: Sequence[Pair]
    labels: Sequence[bool]

    def length(self) -> int:
        return max(len(first) + len(second) for first, second in self.pairs)


def fine_tune(
    base: str, examples: Sequence[Example], *, device: str = "cpu", seed: int = 0, frozen_share: float = 0
) -> Network:
    """One pass over `examples`, in their order but for local sorting. Every example has the same number of pairs.

    The lowest `frozen_share` of the layers is left as it is, which saves their part of the backward pass.
    """
    torch.manual_seed(seed)
    model, tokenizer = load_classifier(base)
    model.set_attn_implementation("eager")  # the fused kind's backward pass is slow on a CPU
    linear = [name for name, layer in model.base_model.named_modules() if isinstance(layer, torch.nn.Linear)]
    adapted = linear[int(frozen_share * len(linear)) :] if frozen_share else "all-linear"
    config = LoraConfig(task_type="SEQ_CLS", r=_RANK, lora_alpha=2 * _RANK, target_modules=adapted)
    where = resolve_device(device)
    network = Network(get_peft_model(model, config), tokenizer, "pair").to(where).train()
    for layer in network.modules():
        if isinstance(layer, torch.nn.Dropout):
            layer.p = 0.0  # drawing its masks takes a third of a CPU's time, and an adapter this small needs none
    batches = _batches(examples, random.Random(seed))
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(trained, lr=_LEARNING_RATE)
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, len(batches) // 15, len(batches))
    with progress("Fine-tuning", len(batches)) as advance:
        for batch in batches:
            with torch.autocast(where.type, torch.bfloat16, enabled=_has_bfloat16(where)):
                logits = network(*tensors(network, [pair for example in batch for pair in example.pairs]))
            labels = torch.tensor([example.labels for example in batch], dtype=torch.float32, device=where)
            _loss(logits.float().view_as(labels), labels).backward()
            torch.nn.utils.clip_grad_norm_(trained, 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            advance(1)
    return network.eval()


def save_adapter(network: Network, base: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    weights = {
        name: tensor.half().cpu()
        for name, tensor in get_peft_model_state_dict(network.model, save_embedding_layers=False).items()
    }
    with replacing(folder / ADAPTER_WEIGHTS) as draft:
        save_file(weights, draft)
    config = network.model.peft_config["default"]
    settings: dict[str, Any] = {name: getattr(config, name) for name in ("r", "lora_alpha", "modules_to_save")}
    settings |= {"peft_type": "LORA", "task_type": "SEQ_CLS", "target_modules": sorted(config.target_modules)}
    write_json(folder / ADAPTER_CONFIG, {"base_model_name_or_path": base, **settings})


def _loss(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Each pair is judged alone, so that a score means the same everywhere, and rivals are also ranked."""
    alone = torch.nn.functional.binary_cross_entropy_with_logits(logits, labels)
    return alone + torch.nn.functional.cross_entropy(logits, labels) if labels.shape[1] > 1 else alone


def _batches(examples: Sequence[Example], chance: random.Random) -> list[Sequence[Example]]:
    size = max(1, _PAIRS_PER_BATCH // len(examples[0].pairs))
    batches: list[Sequence[Example]] = []
    for start in range(0, len(examples), size * _BATCHES_SORTED_TOGETHER):
        alike = sorted(examples[start : start + size * _BATCHES_SORTED_TOGETHER], key=Example.length)
        some = [alike[at : at + size] for at in range(0, len(alike), size)]
        batches += chance.sample(some, len(some))
    return batches


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported())
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
