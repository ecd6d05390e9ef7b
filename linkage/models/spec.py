"""What names a model, and the quick check that it is still the one that was converted."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from linkage.settings import MODEL_REVISIONS
from linkage.storage.files import read_json
from linkage.text.normalise import digest

ADAPTER_CONFIG = "adapter_config.json"
ADAPTER_WEIGHTS = "adapter_model.safetensors"
MAX_TOKENS = 128


@dataclass(frozen=True)
class ModelSpec:
    """An `encoder` turns a text into a unit vector; a `pair` model gives two texts the log-odds that they agree.

    `source` is a hub name, a model's folder, or an adapter's folder, which names its own base model.
    """

    source: str
    kind: Literal["encoder", "pair"]

    @property
    def is_adapter(self) -> bool:
        return (Path(self.source) / ADAPTER_CONFIG).exists()

    @property
    def base(self) -> str:
        config = Path(self.source) / ADAPTER_CONFIG
        return str(read_json(config)["base_model_name_or_path"]) if self.is_adapter else self.source

    @property
    def revision(self) -> str | None:
        return MODEL_REVISIONS.get(self.base)

    def key(self) -> str:
        folder = Path(self.source)
        if self.is_adapter:
            return digest(self.kind, *((folder / name).read_bytes() for name in (ADAPTER_CONFIG, ADAPTER_WEIGHTS)))
        files = sorted(folder.glob("*.*")) if folder.is_dir() else []
        return digest(self.kind, self.source, [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files])
