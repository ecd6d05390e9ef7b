"""NCT IDs as people type them, and the numbers of other registries and sponsors."""

import re
from dataclasses import dataclass

_NCT_LIKE = re.compile(r"N[CT]{2}[\s#:._-]*(?:(?:NCT|ID|NO|NUMBER)[\s#:._-]*)?((?:[0-9O]{4} [0-9]{4}\b)|[0-9O]{4,})")
_BARE_NUMBER = re.compile(r"(?<![\w./-])(\d{6,9})(?:\.0)?(?![\w/-])")
_PROPER_NCT = re.compile(r"NCT\d{8}")

# Order matters: an EU CT number starts with something shaped like a EudraCT number.
_REGISTRY_NUMBER = re.compile(
    r"""(?<![A-Z0-9])(?:
      (?:CTIS)?(?P<ctis>20\d\d-5\d{5}-\d\d)-\d\d
    | (?:EUCTR|EUDRACT[\s:#-]*)?(?P<eudract>20\d\d-\d{6}-\d\d)(?:-[A-Z]{2}\b|-3RD)?
    | (?:JPRN-)?(?P<other>
        NCI-20\d\d-\d{5} | ISRCTN\s?\d{8} | DRKS\d{8} | U\d{4}-\d{4}-\d{4} | ACTRN\d{14}
      | CHICTR(?:\d{8,10}|-[A-Z]{2,4}-\d{8}) | CTRI/20\d\d/\d{2,3}/\d{6} | UMIN\d{9} | JAPICCTI-\d{6}
      | JMA-IIA\d{5} | JRCT\w\d{9} | KCT\d{7} | IRCT\d{12,14}N\d{1,3} | PACTR\d{15,16} | TCTR\d{11}
      | RBR-\w{6,7} | NTR\d{3,4} | PER-\d{3}-\d\d | RPCEC\d{8} | SLCTR/20\d\d/\d{3} | LBCTR\d{10}
    ))(?!\d)""",
    re.VERBOSE,
)
_DOI = re.compile(r"\b10\.\d{4,9}/[^\s;,|\"]+")
_PMID = re.compile(r"(?:PMID[\s:#]*|pubmed\.ncbi\.nlm\.nih\.gov/|/pubmed/)(\d{4,9})\b", re.IGNORECASE)
_CODE = re.compile(r"[A-Z0-9]+(?:[-_./][A-Z0-9]+)*")
_SPACED_CODE = re.compile(r"\b[A-Z]{2,8} [A-Z]{0,2}\d[\d-]{2,}\b")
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


def is_nct_id(text: str) -> bool:
    return bool(_PROPER_NCT.fullmatch(text))


def declared_ids(cell: str) -> list[DeclaredId]:
    """The NCT IDs in a cell that is meant to hold one. Placeholders such as "pending" and NCT00000000 give none."""
    upper = cell.upper()
    numbers = _NCT_LIKE.findall(upper) + _BARE_NUMBER.findall(_NCT_LIKE.sub(" ", upper))
    found: dict[str, DeclaredId] = {}
    for number in numbers:
        digits = number.replace("O", "0").replace(" ", "")
        if digits.strip("0") and digits.strip("9") and digits not in ("12345678", "01234567"):
            as_typed = len(digits) == 8 and "NCT" + digits in re.split(r"[\s,;|/]+", cell) and "://" not in cell
            declared = DeclaredId(digits, mended=not as_typed)
            found.setdefault(declared.nct_id, declared)
    return list(found.values())


def nct_ids_in(text: str) -> list[str]:
    return _PROPER_NCT.findall(text.upper())


def squeeze(code: str) -> str:
    """Sites punctuate the same number differently, so codes are compared without punctuation."""
    return _NOT_ALPHANUMERIC.sub("", code.upper())


def registry_numbers(text: str) -> set[str]:
    matches = _REGISTRY_NUMBER.finditer(text.upper())
    return {squeeze(match["ctis"] or match["eudract"] or match["other"]) for match in matches}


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
