"""An office's own short forms."""

from pathlib import Path

from linkage.errors import InputError
from linkage.text.shorthand import Shorthand

_LARGEST_FILE = 1_000_000


def read_shorthand(path: Path) -> Shorthand:
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise InputError(f"{path} is over {_LARGEST_FILE // 10**6} MB, which is too large for a file of shorthand.")
        return Shorthand.read(path.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as plain text in UTF-8.") from error
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error
