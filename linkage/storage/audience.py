"""Who may read a file. What is made from a list is open to nobody who cannot read the list."""

import shutil
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

# A number is a group's: its members may read, beside the owner.
Audience = Literal["everyone", "owner"] | int


def audience_of(path: Path) -> Audience:
    found = path.stat()
    if found.st_mode & stat.S_IROTH:
        return "everyone"
    return found.st_gid if found.st_mode & stat.S_IRGRP else "owner"


def narrowest(audiences: Iterable[Audience]) -> Audience:
    """No mode can name the members that two groups have in common."""
    limits = set(audiences) - {"everyone"}
    return "owner" if len(limits) > 1 else next(iter(limits), "everyone")


def limit(path: Path, audience: Audience) -> None:
    """Take away what anyone outside the audience may do with it."""
    if audience == "everyone":
        return
    found = path.stat()
    mode = stat.S_IMODE(found.st_mode) & ~stat.S_IRWXO
    if audience != found.st_gid:
        is_handed_over = audience != "owner" and mode & stat.S_IRGRP and _give_to_group(path, audience)
        mode &= ~(stat.S_IWGRP if is_handed_over else stat.S_IRWXG)
    if mode != stat.S_IMODE(found.st_mode):
        path.chmod(mode)


def _give_to_group(path: Path, group: int) -> bool:
    try:
        shutil.chown(path, group=group)
    except OSError:
        return False
    return True
