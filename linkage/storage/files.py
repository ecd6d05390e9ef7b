"""Writing a file so that readers see the old one or the new one, never part of either."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from linkage.errors import StorageError
from linkage.storage.audience import Audience, audience_of, limit

STAMP_NAME = "workspace.json"


@contextmanager
def replacing(target: Path, audience: Audience = "everyone") -> Iterator[Path]:
    """Yield a path to write, which takes the place of `target` if the block ends well.

    The draft has a folder of its own, for whatever else is made on the way. Its name is fixed,
    so the next attempt clears what a killed one left.
    """
    folder = target.with_name(f".{target.name}.draft")
    draft = folder / target.name
    shutil.rmtree(folder, ignore_errors=True)
    try:
        folder.mkdir(mode=0o700)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        else:
            limit(draft, audience_in(target.parent))
        limit(draft, audience)
        draft.replace(target)
    except OSError as error:
        raise cannot_write(target, error.strerror or str(error)) from error
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def audience_in(folder: Path) -> Audience:
    """A workspace's new files are no more open than its stamp."""
    return audience_of(folder / STAMP_NAME) if (folder / STAMP_NAME).exists() else "everyone"


def check_free_space(folder: Path, needed: float) -> None:
    """Before long work, so that it does not fail near its end."""
    if (free := shutil.disk_usage(folder).free) < needed:
        raise StorageError(
            f"This needs about {needed / 1e9:.1f} GB of free space in {folder}, which has {free / 1e9:.1f} GB. "
            "Free some, or choose another place with --workspace. Nothing was changed."
        )


def cannot_write(target: Path, cause: str) -> StorageError:
    return StorageError(
        f"Cannot write {target}: {cause}. What was there before is unchanged. "
        "Check the folder and its free space, then run again."
    )


def write_json(target: Path, content: Any, indent: int | None = 1) -> None:
    with replacing(target) as draft:
        draft.write_text(json.dumps(msgspec.to_builtins(content), indent=indent) + "\n", encoding="utf-8")


def read_json(source: Path) -> Any:
    return json.loads(source.read_bytes())
