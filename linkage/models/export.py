"""Converting a model to 8-bit ONNX, which a CPU runs two to three times as fast."""

import warnings
from pathlib import Path
from typing import Any

import torch
from onnx import TensorProto

from linkage.models.loading import Network

# Made-up text of the usual kinds. It only has to show which channels run large.
_CALIBRATION = (
    "A Randomized, Double-Blind, Placebo-Controlled Phase 3 Study of XK-2041 in Adults With Relapsed Multiple Myeloma",
    "Exercise and Diet After Stroke",
    "Cisplatin and radiation therapy in treating patients with stage III-IV head and neck cancer",
    "Safety and immunogenicity of an influenza vaccine (H5N1) in children aged 6 to 35 months.",
    "Change from baseline in HbA1c at week 24",
    "Absolute neutrophil count >= 1,500/mcL; no prior chemotherapy within 4 weeks",
    "Can text messages help pregnant women to stop smoking? A pilot trial",
    "Étude de l'efficacité du traitement chez l'enfant",
    "MRI biomarkers of Alzheimer's disease: the MEMO-2 cohort",
    "overall survival",
)


# 7-bit weights: without VNNI instructions, products of 8-bit ones overflow.
_LARGEST_WEIGHT = 64


class _RoundedProduct(torch.autograd.Function):
    """In ONNX, the inputs are rounded to 8 bits as they come, and multiplied as whole numbers."""

    @staticmethod
    def forward(_: Any, inputs: torch.Tensor, weights: torch.Tensor, steps: torch.Tensor) -> torch.Tensor:
        return inputs @ weights.float() * steps

    @staticmethod
    def symbolic(graph: Any, inputs: Any, weights: Any, steps: Any) -> Any:
        rounded, step, zero = graph.op("DynamicQuantizeLinear", inputs, outputs=3)
        product = graph.op("Cast", graph.op("MatMulInteger", rounded, weights, zero), to_i=TensorProto.FLOAT)
        return graph.op("Mul", product, graph.op("Mul", step, steps))


class _Rounded(torch.nn.Module):
    """A linear layer in whole numbers, with part of each input channel's size moved into the weights (SmoothQuant).

    A few channels are far larger than the rest. Rounded to 8 bits as they are, they drown the others,
    and MPNet's vectors keep a cosine of only about 0.9 to the true ones.
    """

    def __init__(self, linear: torch.nn.Linear, peaks: torch.Tensor) -> None:
        super().__init__()
        scale = peaks.clamp(min=float(peaks.median()) + 1e-6).sqrt()
        weights = (linear.weight * scale).T
        self.steps = weights.abs().amax(0).clamp(min=1e-12) / _LARGEST_WEIGHT
        self.weights = (weights / self.steps).round().to(torch.int8).contiguous()
        self.shrink, self.bias = 1 / scale, linear.bias

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        product = _RoundedProduct.apply(inputs * self.shrink, self.weights, self.steps)
        return product if self.bias is None else product + self.bias


def _examples(network: Network) -> list[tuple[torch.Tensor, torch.Tensor]]:
    examples = []
    for index, text in enumerate(_CALIBRATION):
        texts = (text,) if network.kind == "encoder" else (text, _CALIBRATION[index - index % 2])
        encoded = network.tokenizer(*texts, return_tensors="pt", return_token_type_ids=True)
        examples.append((encoded["input_ids"], encoded["token_type_ids"]))
    return examples


def _round_layers(network: Network, examples: list[tuple[torch.Tensor, torch.Tensor]]) -> None:
    peaks: dict[torch.nn.Module, torch.Tensor] = {}

    def note_peaks(layer: torch.nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
        seen = inputs[0].abs().flatten(0, -2).amax(0)
        peaks[layer] = torch.maximum(peaks.get(layer, seen), seen)

    layers = {name: layer for name, layer in network.named_modules() if isinstance(layer, torch.nn.Linear)}
    hooks = [layer.register_forward_pre_hook(note_peaks) for layer in layers.values()]
    for example in examples:
        network(*example)
    for hook in hooks:
        hook.remove()
    for name, layer in layers.items():
        if layer in peaks:
            network.set_submodule(name, _Rounded(layer, peaks[layer]))


def export(network: Network, target: Path) -> None:
    """Write `network` to `target`. The network is changed on the way."""
    examples = _examples(network)
    names = ["ids", "segments"]
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        _round_layers(network, examples)
        axes = {name: {0: "texts", 1: "tokens"} for name in names}
        torch.onnx.export(network, examples[0], target, input_names=names, dynamic_axes=axes, dynamo=False)
