"""The small trained files that ship with the package. docs/models.md has the command that remakes each."""

from pathlib import Path

_FOLDER = Path(__file__).parent

ABBREVIATIONS = _FOLDER / "abbreviations.json"
JUDGE_MODEL = _FOLDER / "judge.json"
OUTCOME_ADAPTER = _FOLDER / "outcomes"
OUTCOME_PRESENCE = _FOLDER / "outcome-presence.json"
OUTCOME_SWITCHING = _FOLDER / "outcome-switching.json"
OUTCOME_TAGGER = _FOLDER / "outcome-tagger.json"
REPORTS_MODEL = _FOLDER / "reports.json"
RERANKER_ADAPTER = _FOLDER / "reranker"
ROW_KINDS = _FOLDER / "row-kinds.json"
WORD_VECTORS = _FOLDER / "word-vectors"
WORD_USAGE = _FOLDER / "word-usage.json"
