"""What is put to a language model, and the check of its reply."""

import json
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from importlib.resources import files
from typing import Any, NamedTuple

import msgspec

from linkage.documents.description import Fields
from linkage.documents.outcome_lists import Listed
from linkage.text.normalise import digest, digest_number, fold, one_line, plain_typography
from linkage.text.sections import Part, sentences_of

NONE, UNSURE, SAME, DIFFERENT = "none", "unsure", "same", "different"

_INSTRUCTIONS = tomllib.loads((files(__package__) / "instructions.toml").read_text("utf-8"))
_LONGEST_WORDS, _MOST_OUTCOMES, _LONGEST_PAPER, _LONGEST_LIST = 300, 12, 9_000, 2_500
_MOST_TOKENS = 2_000  # some models think before they answer
_SHORTEST_QUOTE = 3


class Topic(StrEnum):
    STUDY = "study"
    TRIAL = "trial"
    PUBLICATION = "publication"
    OUTCOMES = "outcomes"


class Opinion(NamedTuple):
    """To the question of the study, an `answer` is an NCT ID, `none` or `unsure`."""

    answer: str
    reason: str
    first_quote: str
    second_quote: str
    primary_outcomes: Sequence[str] = ()


@dataclass(frozen=True)
class Prompt:
    """`shown` has the two sides. `meanings` gives the answer for each reply that is allowed."""

    topic: Topic
    shown: dict[str, Any]
    meanings: Mapping[str, str]

    @cached_property
    def body(self) -> dict[str, Any]:
        """A request of the chat protocol, but for the model's name."""
        words = {"type": "string", "maxLength": _LONGEST_WORDS}
        outcomes = {"primary_outcomes": {"type": "array", "items": words, "maxItems": _MOST_OUTCOMES}}
        fields: dict[str, Any] = outcomes if self.topic == Topic.OUTCOMES else {}
        fields |= dict.fromkeys(("reason", "first_quote", "second_quote"), words)
        fields["answer"] = {"type": "string", "enum": list(self.meanings)}
        schema = {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
        told = f"{_INSTRUCTIONS[self.topic]} {_INSTRUCTIONS['common']} Your object's keys are: {', '.join(fields)}."
        return {
            "messages": [
                {"role": "system", "content": " ".join(told.split())},
                {"role": "user", "content": json.dumps(self.shown, ensure_ascii=False)},
            ],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": schema},
            },
            "temperature": 0,
            "max_tokens": _MOST_TOKENS,
        }

    @cached_property
    def key(self) -> str:
        return digest(self.body)

    def opinion_in(self, reply: str) -> Opinion | None:
        """None unless it follows the schema, chooses what was offered, and quotes what stands on each side."""
        try:
            said = msgspec.json.decode(reply, type=_Reply)
        except msgspec.DecodeError:
            return None
        if said.answer not in self.meanings or (said.primary_outcomes is None) == (self.topic == Topic.OUTCOMES):
            return None
        first, second = self.shown.values()
        sides = [(said.first_quote, first), (said.second_quote, second)]
        if self.topic == Topic.STUDY:
            sides[1:] = [(said.second_quote, second[said.answer])] if said.answer in second else []
        sides *= said.answer != UNSURE
        if not all(_stands_in(quote, fields) for quote, fields in sides):
            return None
        reason, *quotes = (
            one_line(text)[:_LONGEST_WORDS] for text in (said.reason, *(one for one, _ in sides), "", "")
        )
        outcomes = [one[:_LONGEST_WORDS] for one in (said.primary_outcomes or ())[:_MOST_OUTCOMES]]
        return Opinion(self.meanings[said.answer], reason, quotes[0], quotes[1], outcomes)


class _Reply(msgspec.Struct, forbid_unknown_fields=True):
    reason: str
    first_quote: str
    second_quote: str
    answer: str
    primary_outcomes: list[str] | None = None


def which_study(row: Fields, studies: Mapping[str, Fields], turn: int = 0) -> Prompt:
    """`studies` are by NCT ID. Each `turn` moves all to another place.

    Labels and order come from a hash of the row, so no text in the row can know them.
    """
    order = sorted(studies, key=lambda nct_id: digest(row, nct_id))
    order, start = order[turn:] + order[:turn], digest_number(row, turn)
    labels = {f"S{100 + (start + 137 * at) % 900}": nct_id for at, nct_id in enumerate(order)}
    shown = {"row": row, "studies": {label: studies[nct_id] for label, nct_id in labels.items()}}
    return Prompt(Topic.STUDY, shown, labels | _as_said(NONE, UNSURE))


def one_or_two(topic: Topic, first: Fields, second: Fields, turn: int = 0) -> Prompt:
    sides = sorted((first, second), key=digest, reverse=bool(turn))
    return Prompt(topic, dict(zip(("first", "second"), sides, strict=True)), _as_said(SAME, DIFFERENT, UNSURE))


def switched(text: str, quotes: Sequence[str], listed: Sequence[Listed], registered: Sequence[Listed]) -> Prompt:
    """A paper's `listed` outcomes stand in for its text. Of a long text, the abstract and the methods are shown."""
    paper = {"text": text} if text else _by_role(listed)
    if len(text) > _LONGEST_PAPER:
        kept = (one.text for one in sentences_of(text) if one.part in (Part.ABSTRACT, Part.METHODS))
        paper = {"text": " ".join(kept)[:_LONGEST_PAPER], "sentences on outcomes": " ".join(quotes)}
    shown = {"paper": paper, "registration": _by_role(registered)}
    return Prompt(Topic.OUTCOMES, shown, _as_said("major", "minor", NONE, UNSURE))


def _by_role(outcomes: Sequence[Listed]) -> Fields:
    def in_words(one: Listed) -> str:
        time = one.outcome.time_frame
        more = f" ({one.description[:_LONGEST_WORDS]})" * (one.role == "primary" and bool(one.description))
        return one.outcome.text + f" [{time}]" * (time not in one.outcome.text) + more

    roles = {role: [in_words(one) for one in outcomes if one.role == role] for role in ("primary", "secondary")}
    return {f"{role} outcomes": " || ".join(texts)[:_LONGEST_LIST] for role, texts in roles.items() if texts}


def _as_said(*answers: str) -> dict[str, str]:
    return {answer: answer for answer in answers}


def _stands_in(quote: str, fields: Fields) -> bool:
    words, *texts = (" ".join(fold(plain_typography(text)).split()) for text in (quote, *fields.values()))
    return sum(map(str.isalnum, words)) >= _SHORTEST_QUOTE and any(words in text for text in texts)
