"""The cache of models converted for the CPU: making one, and noticing when it is damaged."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock

from linkage.errors import StorageError, UnavailableError
from linkage.models.spec import ModelSpec
from linkage.progress import progress
from linkage.storage.files import read_json, replacing, write_json

log = logging.getLogger(__name__)

T = TypeVar("T")
_STEPS = 4
NETWORK, TOKENIZER, _DESCRIPTION = "model.onnx", "tokenizer.json", "model.json"


class Conversion:
    def __init__(self, spec: ModelSpec, folder: Path) -> None:
        self._spec, self._folder = spec, folder

    def weights(self) -> str:
        """A hash of the original weights. It reads no large file, unless the model has to be converted."""
        if not self._description():
            self._make_unless(lambda: bool(self._description()), is_damaged=(self._folder / _DESCRIPTION).exists())
        return str(self._description()["weights"])

    def load(self, name: str, loader: Callable[[str], T]) -> T:
        """A file is checked as it is loaded, and the model is converted again if it fails."""
        self.weights()
        if (loaded := self._checked(name, loader)) is not None:
            return loaded
        self._make_unless(lambda: self._checked(name, loader) is not None, is_damaged=True)
        return loader(str(self._folder / name))

    def _description(self) -> dict[str, Any]:
        """A conversion that names no revision is kept, since its server may have no way to download another."""
        with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
            found = read_json(self._folder / _DESCRIPTION)
            if found["weights"] and found.get("revision") in (None, self._spec.revision):
                return dict(found)
        return {}

    def _checked(self, name: str, loader: Callable[[str], T]) -> T | None:
        path, description = self._folder / name, self._description()
        found = path.exists() and _checksum(path)
        if not description or not found or description.get(name, found) != found:
            return None
        with suppress(Exception):  # the errors of onnxruntime and tokenizers share no narrower base
            return loader(str(path))
        return None

    def _make_unless(self, is_made: Callable[[], bool], *, is_damaged: bool) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self._folder / ".lock"):
            if is_made():  # by another process, while this one waited
                return
            try:
                self._convert(is_damaged)
            except UnavailableError as error:
                if not is_damaged:
                    raise
                raise StorageError(
                    f"The converted model in {self._folder} is damaged or out of date, and cannot be made again here. "
                    f"Copy that folder from a machine that has it. {error}"
                ) from error

    def _convert(self, is_again: bool) -> None:
        spec, name = self._spec, Path(self._spec.source).name
        if is_again:
            log.warning("The converted model %s is damaged or out of date. Preparing it again.", name)
        else:
            log.info("Preparing the model %s. This happens once, and may download it.", name)
        with progress(f"Preparing {name}", _STEPS) as advance:
            from linkage.models.export import export
            from linkage.models.loading import load

            advance(1)
            network = load(spec)
            advance(1)
            description = {"source": spec.source, "revision": spec.revision, "weights": network.weights_digest()}
            with replacing(self._folder / TOKENIZER) as draft:
                draft.write_text(network.tokenizer.backend_tokenizer.to_str(), encoding="utf-8")
            advance(1)
            with replacing(self._folder / NETWORK) as draft:
                export(network, draft)
            advance(1)
        checksums = {file: _checksum(self._folder / file) for file in (TOKENIZER, NETWORK)}
        write_json(self._folder / _DESCRIPTION, description | checksums)


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
