"""The version of the code that made a stored part, so that another release makes the part again."""

import hashlib
from functools import cache
from importlib import resources
from pathlib import Path

from linkage.text.normalise import digest


@cache
def code_version() -> str:
    """A hash of the whole package, with its SQL, word lists and weights, so that nothing can be left out of it."""
    folders = {Path(str(resources.files(package))) for package in ("linkage", "linkage.sql")}
    files = {file for folder in folders for file in folder.rglob("*.*") if "__pycache__" not in file.parts}
    return digest(*sorted(hashlib.sha256(file.read_bytes()).hexdigest() for file in files))
