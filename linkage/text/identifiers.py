"""NCT IDs as people type them, and the numbers of other registries and sponsors."""

import re
from dataclasses import dataclass
from itertools import combinations

_DASHES = "‐‑‒–—−-"
# What people put between a registry's name and the number, and between the parts of the number.
_GAP = rf"[\s#:._{_DASHES}]{{0,4}}(?:(?:NCT|ID|NO|NUMBER)[\s#:._-]{{0,4}})?"
_DASH = rf"\s?[{_DASHES}]\s?"
_NCT_LIKE = re.compile(rf"N[CT]{{2}}{_GAP}([0-9O]{{4}} [0-9]{{4}}\b|[0-9O]{{4,}})", re.IGNORECASE)
# Outside a cell that is meant for one, NCT-2017-0516 is a protocol number and "adjunct 1000000" is prose.
_NCT_IN_TEXT = re.compile(
    rf"(?:(?<![A-Z])|(?=NCT\d{{8}}))N(?:CT|TC){_GAP}([0O]\d{{3}} \d{{4}}\b|[0-9O]{{6,11}}\d|[0-9O]{{8}})(?!\d)",
    re.IGNORECASE,
)
_BARE_NUMBER = re.compile(r"(?:\b([A-Z]+)[\s#:.]{1,4})?(?<![\w./-])(\d{6,9})(?:\.0)?(?![\w/-])")
_WORDS_BEFORE_AN_ID = ("", "ID", "IDENTIFIER", "NO", "NUMBER", "GOV", "CTGOV", "CT", "AND", "OR", "YES")
_PROPER_NCT = re.compile(r"NCT\d{8}")

# "~" stands for a dash and "_" for a gap. An EU CT number comes first, as it starts like a EudraCT number.
_REGISTRY_NUMBER = re.compile(
    r"""(?<![A-Z0-9])(?:
      (?:CTIS_)?(?P<ctis>20\d\d~5\d{5}~\d\d)~\d\d
    | (?:EUCTR_|EUDRACT_)?(?P<eudract>20\d\d~\d{6}~\d\d)(?:-[A-Z]{2}\b|-3RD)?
    | (?:EUCTR|EUDRACT)_(?P<spaced>20\d\d\s?\d{6}\s?\d\d)
    | (?:JPRN-)?(?P<other>
        NCI~20\d\d~\d{5} | ISRCTN_\d{8} | DRKS_\d{8} | U\d{4}~\d{4}~\d{4} | ACTRN_\d{14}
      | CHICTR(?:_\d{8,10}|_[A-Z]{2,5}_\d{8}) | CTRI[/-]20\d\d[/-]\d{2,3}[/-]\d{6}
      | UMIN_\d{9} | C000000\d{3} | JAPICCTI_\d{6} | (?:ITMCTR|AMCTR)_\d{10}
      | JMA-IIA\d{5} | JRCT\w\d{9} | KCT_\d{7} | IRCT_\d{12,14}N\d{1,3} | PACTR_\d{15,16} | TCTR_\d{11}
      | RBR-\w{6,8} | NTR_\d{3,4} | (?-i:NL)\d{4}(?![.\w-]\w) | NL-OMON\d{5} | PER-\d{3}-\d\d
      | RPCEC_\d{8} | SLCTR/20\d\d/\d{3} | LBCTR_\d{10}
    ))(?!\d)""".replace("_", _GAP).replace("~", _DASH),
    re.VERBOSE | re.IGNORECASE,
)
_LABEL_INSIDE = re.compile(r"(?<=[A-Z]{3})(?:ID|NO|NUMBER)(?=\d)")
# A semicolon parts two DOIs, except where an older one ends in its check digits: "3.0.CO;2-X".
_DOI = re.compile(r"\b10\.\d{4,9}/[^\s;,|\"]+(?:;\d(?:-[\w#]+)?(?![\w/]|\.\d))?")
# CENTRAL writes "PUBMED 123", and Ovid's link names its database: D=med and D=prem are MEDLINE's.
_PMID = re.compile(
    r"(?:PMID[\s:#]*|(?-i:PUBMED) |pubmed\.ncbi\.nlm\.nih\.gov/|/pubmed/(?:\?term=)?"
    r"|&D=(?:med|prem|mes|ppez)\S{0,40}&AN=)(\d{4,9})\b",
    re.IGNORECASE,
)
_CODE = re.compile(r"[A-Z0-9]+(?:[-_./][A-Z0-9]+)*")
_SPACED_CODE = re.compile(r"\b[A-Z]{2,8}(?: ?# ?| )[A-Z]{0,2}\d[\d-]{2,}\b")
_GROUP_PREFIX = re.compile(r"^(?:SWOG|ECOG|ALLIANCE|COG|NCI|CTSU|NCCTG|CAN|CCTG|ACRIN)[-_ ](?=[A-Z]+\d{3})")
_NOT_ALPHANUMERIC = re.compile(r"[^A-Z0-9]")
_SHORTEST_KEY = 4


@dataclass(frozen=True)
class DeclaredId:
    """One NCT ID from a list's cell. `digits` is what was typed, which may be too short or too long."""

    digits: str
    mended: bool

    @property
    def nct_id(self) -> str:
        """The proper form. Leading zeros are added or dropped to reach eight digits where that is possible."""
        return "NCT" + self.digits.lstrip("0").zfill(8)

    @property
    def well_formed(self) -> bool:
        return is_nct_id(self.nct_id)

    def one_slip_away(self) -> set[str]:
        """Every NCT ID that one wrong, missing, extra or swapped digit would have turned into this."""
        found = set()
        for typed in {self.digits, self.nct_id[3:]}:
            for at in range(len(typed) + 1):
                head, tail = typed[:at], typed[at:]
                found |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
                found |= {head + digit + rest for digit in "0123456789" for rest in (tail, tail[1:])}
        return {"NCT" + digits for digits in found if len(digits) == 8} - {self.nct_id}

    def one_swap_away(self) -> set[str]:
        """Every NCT ID that has the same digits, with any two in each other's place."""
        one = self.nct_id
        places = combinations(range(len("NCT"), len(one)), 2)
        return {one[:a] + one[b] + one[a + 1 : b] + one[a] + one[b + 1 :] for a, b in places} - {one}


def is_nct_id(text: str) -> bool:
    return bool(_PROPER_NCT.fullmatch(text))


def declared_ids(cell: str) -> list[DeclaredId]:
    """The NCT IDs in a cell that is meant to hold one. Placeholders such as "pending" and NCT00000000 give none."""
    rest = _REGISTRY_NUMBER.sub(";", cell.upper())
    bare = [n for word, n in _BARE_NUMBER.findall(_NCT_LIKE.sub(";", rest)) if word in _WORDS_BEFORE_AN_ID]
    return _read_numbers(_NCT_LIKE.findall(rest) + bare, cell)


def nct_ids_in(text: str) -> list[str]:
    """The NCT IDs in any text, mended as they are in their own column. Digits alone do not count here."""
    return [one.nct_id for one in _read_numbers(_NCT_IN_TEXT.findall(text), text)]


def nct_ids_as_typed(text: str) -> list[str]:
    return [found.group() for found in _NCT_IN_TEXT.finditer(text)]


def without_nct_ids(text: str) -> str:
    return _NCT_IN_TEXT.sub("", text)


def without_ids(text: str) -> str:
    """Without the numbers of any registry."""
    return without_nct_ids(_REGISTRY_NUMBER.sub("", text))


def id_spans(text: str) -> list[tuple[int, int]]:
    """Where the numbers of any registry are."""
    return sorted(found.span() for pattern in (_NCT_IN_TEXT, _REGISTRY_NUMBER) for found in pattern.finditer(text))


def _read_numbers(numbers: list[str], text: str) -> list[DeclaredId]:
    words = set(re.split(r"[\s,;|/]+", text)) if numbers and "://" not in text else set()
    found: dict[str, DeclaredId] = {}
    for number in numbers:
        digits = number.upper().replace("O", "0").replace(" ", "")
        if digits.strip("0") and digits.strip("9") and digits not in ("12345678", "01234567"):
            declared = DeclaredId(digits, mended=len(digits) != 8 or "NCT" + digits not in words)
            found.setdefault(declared.nct_id, declared)
    return list(found.values())


def squeeze(code: str) -> str:
    """Sites punctuate the same number differently, so codes are compared without punctuation."""
    return _NOT_ALPHANUMERIC.sub("", code.upper())


def registry_numbers(text: str) -> set[str]:
    numbers = (
        found["ctis"] or found["eudract"] or found["spaced"] or found["other"]
        for found in _REGISTRY_NUMBER.finditer(text)
    )
    return {_LABEL_INSIDE.sub("", squeeze(number)) for number in numbers}


def publication_keys(text: str) -> set[str]:
    dois = {"DOI:" + doi.rstrip(".)").lower() for doi in _DOI.findall(text)}
    return dois | {"PMID:" + pmid for pmid in _PMID.findall(text)}


def codes_in(text: str) -> set[str]:
    """Keys for whatever in running text could be a registry or protocol number."""
    upper = text.upper()
    rest = _REGISTRY_NUMBER.sub(" ", upper)
    codes = _CODE.findall(rest) + _SPACED_CODE.findall(text)
    keys = {squeeze(form) for code in codes for form in (code, _GROUP_PREFIX.sub("", code))}
    numbered = {key for key in keys if len(key) >= 5 and sum(map(str.isdigit, key)) >= 3}
    return registry_numbers(upper) | numbered


def identifier_keys(cell: str) -> set[str]:
    """Keys for a cell that holds identifiers and nothing else."""
    keys = publication_keys(cell)
    for value in re.split(r"[;,|\n]", _VERSION.sub(" ", _DOI.sub(" ", cell))):
        keys |= codes_in(value)
        if not registry_numbers(value):
            keys |= {squeeze(part) for part in (value, *value.split("/")) if part == value or len(part) > 6}
    return {key for key in keys if len(key) >= _SHORTEST_KEY and key.strip("0") and not _FILLER.fullmatch(key)}


# What follows "version" numbers and dates a document, and many protocols have the same.
_VERSION = re.compile(r"(?i)\b(?:(?:version|versión|ver|amendment|revision|rev)(?![a-z])|v\.? ?\d{1,2}\.\d)[^;|\n]*")
_FILLER = re.compile(
    r"(?:NONE|NIL|KNOWN|NOT?|NA|APPLICABLE|AVAILABLE|PENDING|UNKNOWN|NULL|PROTOCOL|STUDY|TRIAL|FINAL|DRAFT|NUMBER|NR|ID"
    r"|CLINICAL|PILOT|PHASE|PROJECT|IRB|V)+\d{0,3}"
)
