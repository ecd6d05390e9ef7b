"""Which column holds which field."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from importlib import resources
from pathlib import Path

from linkage.errors import InputError
from linkage.readers.records.id_columns import Columns, choose_nct_column, holds_registry_numbers, warn_of_unread_ids
from linkage.readers.tables.header import SURELY_A_HEADER
from linkage.readers.tables.rows import Row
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
_KNOWN = {key for keys in _HEADERS.values() for key in keys} - {"number", "page", "is"}
# Taken for the title only when nothing better is there: "Name" may as well be a person's.
_LAST_RESORT_TITLES = ("name", "study", "trial", "protocol")
_ANY_TITLE = re.compile("title|titre|titel|titulo")
_NOT_A_TRIALS_TITLE = re.compile(
    r"(?<![a-z])(?:pi|job|journal|source|book|grant|contact|investigator|parent|site|academic"
    r"|publication|periodical|series|secondary|tertiary|conference|proceedings)(?![a-z])"
)
_ID_FIELDS = ("record_id", "nct_id", "identifiers", "mentions")
_MANY_COLUMNS = (*_ID_FIELDS, "title", "short_title")
_PLACE_IN_A_JOURNAL = ("volume", "issue", "pages", "last_page")
_ROWS_SAMPLED = 2_000


def recognised(headers: Sequence[str], overrides: Overrides) -> int:
    """How many of a row's cells read as headers. A row that names a title beside other columns beats any other."""
    named = {header_key(header) for headers in overrides.values() for header in _listed(headers)} - {""}
    keys = {header_key(header) for header in headers if len(header) < 100}
    titles = {*_HEADERS["title"], *_HEADERS["short_title"], *map(header_key, _listed(overrides.get("title", "")))}
    titles.add(header_key("publication title"))  # a journal's, beside another title
    bonus = SURELY_A_HEADER if keys & titles else 2 * bool(keys & set(_LAST_RESORT_TITLES))
    return len(keys & (_KNOWN | named | set(_LAST_RESORT_TITLES))) + bonus * (len(keys - {""}) > 1)


def map_columns(headers: Sequence[str], rows: Sequence[Row], overrides: Overrides) -> ColumnMap:
    chosen = {
        field_named(field): [header_named(name, headers) for name in _listed(names)]
        for field, names in overrides.items()
    }
    taken = {header for field, names in chosen.items() if field != "record_id" for header in names}
    sample = rows[:: 1 + len(rows) // _ROWS_SAMPLED]
    free = {header: [row.cells[at] for row in sample] for at, header in enumerate(headers) if header not in taken}
    keys = {header: header_key(header) for header in free}
    mapping: ColumnMap = {}
    for field, known in _HEADERS.items():
        found = [header for key in known for header in free if keys[header] == key]
        mapping[field] = found if field in _MANY_COLUMNS else found[:1]
    if not (mapping["authors"] or mapping["journal"] or "journal" in chosen):
        mapping |= {field: [] for field in _PLACE_IN_A_JOURNAL}
    mapping |= chosen
    if "title" not in chosen:
        mapping["title"] = _titles(free, mapping, headers)
    if not mapping["title"]:
        raise InputError("A list needs a title column. Name it with --column title=HEADER.")
    for field in ("short_title", "journal"):
        mapping[field] = [header for header in mapping[field] if header not in mapping["title"]]
    mapping |= _id_columns(free, mapping, chosen)
    return {field: names for field, names in mapping.items() if names}


def names_field(overrides: Overrides, field: str) -> bool:
    return field in map(field_named, overrides)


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


def _titles(free: Columns, mapping: ColumnMap, headers: Sequence[str]) -> list[str]:
    """Every column of titles, the most telling header first."""
    used = {header for field, names in mapping.items() if field != "journal" for header in names}
    others = [header for header in free if header not in used and _ANY_TITLE.search(header_key(header))]
    choices = mapping["title"] + [header for header in others if not _NOT_A_TRIALS_TITLE.search(fold(header))]
    # "Title" may hold "Dr", and "Study name" an acronym.
    last_resorts = [header for header in free if header_key(header) in _LAST_RESORT_TITLES]
    if titles := [header for header in choices if _holds_phrases(free[header])]:
        return titles
    if choices:
        better = [header for header in last_resorts if header not in used and _holds_phrases(free[header])]
        return better if len(better) == 1 and not any(" " in cell.strip() for cell in free[choices[0]]) else choices[:1]
    of_papers = [header for header in others if header_key(header) == header_key("publication title")]
    choices = of_papers or mapping["short_title"][:1] or others or last_resorts
    if len(choices) == 1:
        return choices
    cause = f"The title could be in {' or '.join(map(repr, choices))}" if choices else "No column looks like a title"
    raise InputError(f"{cause}. Choose one with --column title=HEADER. {_list_headers(headers)}")


def _holds_phrases(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if len(cell.strip()) > len("N/A")]
    return 2 * sum(len(cell.split()) > 2 or len(cell) > 25 for cell in filled) > len(filled)


def _id_columns(free: Columns, mapping: ColumnMap, chosen: ColumnMap) -> ColumnMap:
    other_uses = {h for field, names in mapping.items() if field not in (*_ID_FIELDS, "journal") for h in names}
    columns = {header: cells for header, cells in free.items() if header not in other_uses}
    nct_id, identifiers, mentions = (mapping[field] for field in ("nct_id", "identifiers", "mentions"))
    if "nct_id" not in chosen:
        nct_id = choose_nct_column({h: c for h, c in columns.items() if h not in mentions}, nct_id, identifiers)
        warn_of_unread_ids(columns, [header for header in nct_id + identifiers if header in columns], mentions)
    if "identifiers" not in chosen:
        unread = [header for header in columns if header not in nct_id + identifiers + mentions]
        identifiers = identifiers + [header for header in unread if holds_registry_numbers(header, columns[header])]
    return {"nct_id": nct_id, "identifiers": identifiers}


def field_named(name: str) -> str:
    field = name.strip().lower().replace("-", "_")
    if field not in FIELDS:
        raise InputError(f"There is no field '{name}'. The fields are: {', '.join(FIELDS)}.")
    return field


def header_named(name: str, headers: Sequence[str]) -> str:
    found = [name] if name in headers else [header for header in headers if header_key(header) == header_key(name)]
    if not found:
        raise InputError(f"The list has no column '{name}'. {_list_headers(headers)}")
    return found[0]


def _listed(names: str | Sequence[str]) -> list[str]:
    return [str(name) for name in ([names] if isinstance(names, str) else names) if name]


def _list_headers(headers: Sequence[str]) -> str:
    return "The headers are: " + ", ".join(repr(header[:60]) for header in headers[:80]) + "."
