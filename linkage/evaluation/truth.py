"""Known answers, and a stored run set beside them."""

import logging
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from linkage.decisions.store import is_a_person
from linkage.errors import InputError
from linkage.evaluation.metrics import Scored
from linkage.readers.files import read_table
from linkage.readers.records.columns import header_key
from linkage.results.store import Results
from linkage.storage.database import sql
from linkage.text.identifiers import declared_ids

log = logging.getLogger(__name__)

Truth = Mapping[str, str | None]
_COLUMNS = ("recordid", "nctid")
# "Pending" or "ask the sponsor" is not an answer, and must not be learnt as "no match".
_NO_MATCH = ("", "none", "no match", "no_match", "n/a", "na", "null", "-", "not registered")


def read_truth(path: Path, encoding: str = "utf-8") -> Truth:
    table = read_table(path, lambda cells: sum(header_key(cell) in _COLUMNS for cell in cells), encoding)
    keys = [header_key(header) for header in table.headers]
    if not set(_COLUMNS) <= set(keys):
        raise InputError(f"{path} needs the columns record_id and nct_id. Its headers are: {', '.join(table.headers)}.")
    truth: dict[str, str | None] = {}
    for row in table.rows:
        record_id, cell = (row.cells[keys.index(column)].strip() for column in _COLUMNS)
        named = declared_ids(cell)
        if cell.lower() not in _NO_MATCH and not (len(named) == 1 and named[0].well_formed):
            raise InputError(f"Line {row.line} of {path} has '{cell}' where one NCT ID, or nothing, should be.")
        answer = named[0].nct_id if named else None
        if truth.setdefault(record_id, answer) != answer:
            raise InputError(f"Line {row.line} of {path} gives '{record_id}' a second, different answer.")
    return truth


def scored_run(results: Results, list_name: str, truth: Truth) -> list[Scored]:
    links = results.rows(sql("results/links_with_candidates"), list_name)
    uses = Counter(link["record_id"] for link in links)
    known = [
        link
        for link in links
        if link["record_id"] in truth and uses[link["record_id"]] == 1 and not is_a_person(link["decided_by"])
    ]
    if not known:
        raise InputError(f"No record_id in the truth file names one row that the model decided in '{list_name}'.")
    if len(known) < len(links):
        log.warning(
            "%s rows are left out: a person decided them, or no answer names them alone.",
            f"{len(links) - len(known):,}",
        )
    answers = [truth[link["record_id"]] for link in known]
    return [
        Scored(answer, link["decision"], link["best_nct_id"], link["probability"] or 0, answer in link["found"])
        for link, answer in zip(known, answers, strict=True)
    ]
