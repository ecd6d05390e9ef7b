"""Which column holds which field."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from importlib import resources
from pathlib import Path

from linkage.errors import InputError
from linkage.text.normalise import clean, fold

ColumnMap = dict[str, list[str]]
Overrides = Mapping[str, str | Sequence[str]]


def header_key(header: str) -> str:
    spelt = re.sub(r"#|n°|(?<![a-z])(?:no|num|nr)(?![a-z])", "number", fold(clean(header)).replace("(s)", "s"))
    return re.sub(r"[\W_]", "", spelt)


_HEADERS = {
    field: [header_key(header) for header in headers]
    for field, headers in tomllib.loads(
        resources.files(__package__).joinpath("headers.toml").read_text("utf-8")
    ).items()
}
FIELDS = tuple(_HEADERS)
_KNOWN = {key for keys in _HEADERS.values() for key in keys}
# Taken for the title only when nothing better is there: "Name" may as well be a person's.
_LAST_RESORT_TITLES = ("name", "study", "trial", "protocol")


def recognised(headers: Sequence[str], overrides: Overrides) -> int:
    """How many of a row's cells read as headers. A row that names a title beside other columns beats any other."""
    named = {header_key(header) for headers in overrides.values() for header in _listed(headers)} - {""}
    keys = {header_key(header) for header in headers if len(header) < 100}
    titles = {*_HEADERS["title"], *_HEADERS["short_title"], *map(header_key, _listed(overrides.get("title", "")))}
    names_a_title = len(keys - {""}) > 1 and bool(keys & titles)
    return len(keys & (_KNOWN | named | set(_LAST_RESORT_TITLES))) + len(_KNOWN) * names_a_title


def map_columns(headers: Sequence[str], overrides: Overrides) -> ColumnMap:
    chosen = {_field(field): [_find(name, headers) for name in _listed(names)] for field, names in overrides.items()}
    taken = {header for field, names in chosen.items() if field != "record_id" for header in names}
    free = [header for header in headers if header not in taken]
    mapping: ColumnMap = {}
    for field, keys in _HEADERS.items():
        found = [header for key in keys for header in free if header_key(header) == key]
        mapping[field] = found if field in ("identifiers", "record_id") else found[:1]
    if not mapping["nct_id"]:
        mapping["nct_id"] = [header for header in free if re.search(r"(?<![a-z])nct(?![a-z])", fold(header))][:1]
    mapping |= chosen
    if "title" not in chosen:
        mapping["title"] = _title(free, mapping, headers)
    if not mapping["title"]:
        raise InputError("A list needs a title column. Name it with --column title=HEADER.")
    if mapping["short_title"] == mapping["title"]:
        mapping["short_title"] = []
    return {field: names for field, names in mapping.items() if names}


def read_overrides(path: Path) -> dict[str, str | list[str]]:
    """A TOML file of `field = "Header"` lines, alone or under [columns]."""
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f'{path} is not TOML: {error}. Each line should read like: title = "Study Name"') from error
    columns = content.get("columns", content)
    if not isinstance(columns, dict) or not all(isinstance(names, str | list) for names in columns.values()):
        raise InputError(f'Each line of {path} should read like: title = "Study Name"')
    return columns


def _title(free: list[str], mapping: ColumnMap, headers: Sequence[str]) -> list[str]:
    used = {header for names in mapping.values() for header in names}
    best = mapping["title"] and header_key(mapping["title"][0])
    choices = (
        [header for header in free if header_key(header) == best or re.fullmatch(rf"{best}\d", header_key(header))]
        if best
        else [header for header in free if "title" in header_key(header) and header not in used]
        or mapping["short_title"]
        or [header for header in free if header_key(header) in _LAST_RESORT_TITLES]
    )
    if len(choices) == 1:
        return choices
    cause = f"The title could be in {' or '.join(map(repr, choices))}" if choices else "No column looks like a title"
    raise InputError(f"{cause}. Choose one with --column title=HEADER. {_list_headers(headers)}")


def _field(name: str) -> str:
    field = name.strip().lower().replace("-", "_")
    if field not in FIELDS:
        raise InputError(f"There is no field '{name}'. The fields are: {', '.join(FIELDS)}.")
    return field


def _find(name: str, headers: Sequence[str]) -> str:
    found = [name] if name in headers else [header for header in headers if header_key(header) == header_key(name)]
    if not found:
        raise InputError(f"The list has no column '{name}'. {_list_headers(headers)}")
    return found[0]


def _listed(names: str | Sequence[str]) -> list[str]:
    return [str(name) for name in ([names] if isinstance(names, str) else names) if name]


def _list_headers(headers: Sequence[str]) -> str:
    return "The headers are: " + ", ".join(repr(header[:60]) for header in headers[:80]) + "."
