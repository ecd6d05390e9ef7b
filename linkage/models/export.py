"""Converting a model to 8-bit ONNX, which a CPU runs two to three times as fast."""

import logging
import warnings
from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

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


class _Smoothed(torch.nn.Module):
    """Moves part of each input channel's size into the weights (SmoothQuant), leaving the result unchanged.

    A few channels are far larger than the rest. Rounded to 8 bits as they are, they drown the others,
    and MPNet's vectors keep a cosine of only about 0.9 to the true ones.
    """

    def __init__(self, linear: torch.nn.Linear, peaks: torch.Tensor) -> None:
        super().__init__()
        scale = peaks.clamp(min=float(peaks.median()) + 1e-6).sqrt()
        linear.weight.data *= scale
        self.linear, self.shrink = linear, 1 / scale

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return self.linear(inputs * self.shrink)


def _examples(network: Network) -> list[tuple[torch.Tensor, torch.Tensor]]:
    examples = []
    for index, text in enumerate(_CALIBRATION):
        texts = (text,) if network.kind == "encoder" else (text, _CALIBRATION[index - index % 2])
        encoded = network.tokenizer(*texts, return_tensors="pt", return_token_type_ids=True)
        examples.append((encoded["input_ids"], encoded["token_type_ids"]))
    return examples


def _smooth(network: Network, examples: list[tuple[torch.Tensor, torch.Tensor]]) -> None:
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
            network.set_submodule(name, _Smoothed(layer, peaks[layer]))


def export(network: Network, target: Path) -> None:
    """Write `network` to `target`. The network is changed on the way, and its folder gets a temporary file."""
    examples = _examples(network)
    unrounded = target.with_suffix(".float.onnx")
    names = ["ids", "segments"]
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        _smooth(network, examples)
        axes = {name: {0: "texts", 1: "tokens"} for name in names}
        torch.onnx.export(network, examples[0], unrounded, input_names=names, dynamic_axes=axes, dynamo=False)
    logging.disable(logging.WARNING)  # the quantiser advises, on the root logger, a step that changes nothing here
    try:
        # 7-bit weights: without VNNI instructions, products of 8-bit ones overflow.
        quantize_dynamic(
            unrounded, target, ["MatMul"], per_channel=True, reduce_range=True, weight_type=QuantType.QInt8
        )
    finally:
        logging.disable(logging.NOTSET)
