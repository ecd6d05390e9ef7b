"""Which models run, and where."""

import os
import shlex
from dataclasses import dataclass, field
from pathlib import Path

DEFAULT_ENCODER = "sentence-transformers/all-mpnet-base-v2"
DEFAULT_WORKSPACE = "trial-link-workspace"
DEFAULT_TARGET_PRECISION = 0.98
DEFAULT_KEEP_RUNS = 90
DEFAULT_API_URL = "https://clinicaltrials.gov/api/v2"
BULK_DOWNLOAD_URL = f"{DEFAULT_API_URL}/studies/download?format=json.zip"
DEFAULT_PAIR_BASE = "cross-encoder/ms-marco-MiniLM-L6-v2"
# A hub name alone follows the model's latest upload, and the shipped weights were fitted to these ones.
MODEL_REVISIONS = {
    DEFAULT_ENCODER: "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    DEFAULT_PAIR_BASE: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
}


@dataclass(frozen=True, kw_only=True)
class Models:
    """Each model is a hub name or a folder. `None` means the one that ships with the package."""

    encoder: str = field(default_factory=lambda: os.environ.get("TRIAL_LINK_ENCODER", DEFAULT_ENCODER))
    reranker: str | None = field(default_factory=lambda: os.environ.get("TRIAL_LINK_RERANKER"))
    outcome_model: str | None = field(default_factory=lambda: os.environ.get("TRIAL_LINK_OUTCOME_MODEL"))
    device: str = field(default_factory=lambda: os.environ.get("TRIAL_LINK_DEVICE", "cpu"))


def default_workspace() -> str:
    return os.environ.get("TRIAL_LINK_WORKSPACE") or DEFAULT_WORKSPACE


def model_cache() -> Path:
    """Where models converted for the CPU are kept. All workspaces share it."""
    return Path(
        os.environ.get("TRIAL_LINK_CACHE")
        or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "trial-link"
    )


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def command_hint(command: str, workspace: Path) -> str:
    elsewhere = "" if workspace == Path(default_workspace()) else f" --workspace {shlex.quote(str(workspace))}"
    return f"trial-link {command}{elsewhere}"
