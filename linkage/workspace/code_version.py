"""The version of the code that makes a stored part, so that the part is remade when the code changes."""

from functools import cache
from importlib import resources
from pathlib import Path

from linkage.text.normalise import digest


@cache
def code_version(*parts: str) -> str:
    """A hash of parts of the package, such as "sql/registry". Unlike a number, nobody can forget to raise it."""
    files = []
    for package, _, rest in (part.partition("/") for part in parts):
        path = Path(str(resources.files(f"linkage.{package}"))) / rest
        files += sorted(path.glob("*.*")) if path.is_dir() else [path]
    return digest(*(file.read_bytes() for file in files))
