"""A workspace's doubts, as questions for a language model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from linkage.asking.prompts import (
    DIFFERENT,
    NONE,
    SAME,
    UNSURE,
    Opinion,
    Prompt,
    Topic,
    one_or_two,
    switched,
    which_study,
)
from linkage.decisions.history import DecisionHistory, histories, owners, row_finder
from linkage.decisions.making import ListRow
from linkage.decisions.store import ON_PUBLICATIONS, Action, Decision
from linkage.documents.description import cited, described
from linkage.documents.numbers import registry_of
from linkage.links.settling import may_be_settled
from linkage.links.verdict import LinkDecision, decide
from linkage.outcomes.audit import Alignment
from linkage.registries.reader import Registry
from linkage.results.store import Results
from linkage.storage.database import sql
from linkage.text.identifiers import squeeze

STUDIES_OFFERED = 4


@dataclass(frozen=True)
class Question:
    """It is put once in each of its `prompts`. `may_settle` are the answers that need no person."""

    prompts: Sequence[Prompt]
    rows: Sequence[ListRow]
    may_settle: Sequence[str] = ()

    @property
    def topic(self) -> Topic:
        return self.prompts[0].topic

    def opinion(self, replies: Mapping[str, str]) -> Opinion | None:
        """A model that goes by a study's place, or that a row has told to, disagrees with itself."""
        said = [found for one in self.prompts if (found := one.opinion_in(replies.get(one.key, "")))]
        if len(said) < len(self.prompts):
            return None
        if len({one.answer for one in said}) > 1:
            return Opinion(UNSURE, "It gave another answer when the order was changed.", "", "")
        return said[0]


class Listing:
    """One list's rows by their keys, with all that the judge and people have made of them."""

    def __init__(self, results: Results, name: str, decisions: Sequence[Decision]) -> None:
        records, self._results, self.name = results.records(name), results, name
        finder, own = row_finder(records), [one for one in decisions if one.list_name == name]
        self.rows = {record.key: ListRow(name, record, finder) for record in records}
        self.owner_of = {one: self.rows[record.key] for one, record in owners(records, own).items() if record}
        self.histories = histories(records, own)
        self.links = {one["record_key"]: one for one in results.rows("FROM store.verdicts WHERE list_name = ?", name)}
        self.candidates = results.candidates(name, self.rows)

    @cached_property
    def confirmed(self) -> dict[str, str]:
        """The study of each row that has one by its own ID, or by a person's word."""
        return {
            key: link["nct_id"]
            for key, link in self.links.items()
            if link["nct_id"] and (link["id_status"] == "confirmed" or self.history(key).ruling)
        }

    def history(self, key: str) -> DecisionHistory:
        return self.histories.get(key, DecisionHistory())

    def numbers(self, key: str) -> dict[str, set[str]]:
        """The row's registrations, by registry."""
        link, found = self.links[key], dict[str, set[str]]()
        for number in filter(None, (link["nct_id"] or link["declared_nct_id"], *self.rows[key].record.numbers)):
            found.setdefault(registry_of(number), set()).add(squeeze(number))
        return found

    def doubts_on_studies(self, registry: Registry) -> Iterator[Question]:
        """Those that a language model has settled are doubts still, since its exam is marked afresh."""
        thresholds = self._results.thresholds(self.name)
        for key, row in self.rows.items():
            history, record, candidates = self.history(key), row.record, self.candidates[key]
            if record.problem or not (self.links[key]["decision"] == LinkDecision.REVIEW or history.by_language_model):
                continue
            verdict = decide(record, candidates, thresholds[record.document.kind])
            if history.decisions and self.links[key]["decision"] != LinkDecision.REVIEW:
                continue
            open_ones = [one for one in candidates if one.nct_id not in history.rejections]
            offered = [one.nct_id for at, one in enumerate(open_ones) if at < STUDIES_OFFERED or one.declared_as]
            if verdict.decision == LinkDecision.REVIEW and (found := registry.studies(offered)):
                studies = {nct_id: described(study) for nct_id, study in found.items()}
                prompts = [which_study(described(record.document), studies, turn) for turn in range(2)]
                # "None of these" is no match only if the trial would have been among them.
                is_thorough = not (record.is_foreign or open_ones[0].may_hide_the_answer)
                answers = [*studies, *[NONE] * is_thorough]
                yield Question(prompts, [row], answers if may_be_settled(verdict, history) else ())

    def doubts_on_outcomes(self) -> Iterator[Question]:
        for audit in self._results.rows(sql("results/audits_in_doubt"), self.name):
            row, sides = self.rows[audit["record_key"]], Alignment.from_json(audit["alignment"])
            prose = "" if row.record.document.outcomes else row.record.text
            if prose or sides.mine:
                quotes = (audit["primary_quote"] or "").split(" || ")
                yield Question([switched(prose, quotes, sides.mine, sides.registered)], [row])


def ruled_pairs(lists: Mapping[str, Listing]) -> Iterator[tuple[Decision, list[ListRow]]]:
    """The oldest first."""
    halves = sorted((one for each in lists.values() for one in each.owner_of if one.pair), key=lambda d: d.decided_at)
    pairs: dict[str, list[Decision]] = {}
    for half in halves:
        pairs.setdefault(half.pair, []).append(half)
    for both in (both for both in pairs.values() if len(both) == 2):
        yield both[0], [lists[half.list_name].owner_of[half] for half in both]


def topic_of(ruling: Decision) -> Topic:
    return Topic.PUBLICATION if ruling.action in ON_PUBLICATIONS else Topic.TRIAL


def answer_of(ruling: Decision) -> str:
    return SAME if ruling.action in (Action.SAME, Action.DUPLICATE) else DIFFERENT


def places(rows: Sequence[ListRow]) -> frozenset[tuple[str, str]]:
    return frozenset((row.list_name, row.record.key) for row in rows)


def doubts_on_pairs(results: Results, lists: Mapping[str, Listing], only: str | None) -> Iterator[Question]:
    """A person sees two rows with two numbers in one registry, and any row that people have ruled on."""
    ruled = list(ruled_pairs(lists))
    by_people = {place for ruling, rows in ruled if not ruling.is_by_language_model for place in places(rows)}
    pairs = [(topic_of(ruling), rows) for ruling, rows in ruled if ruling.is_by_language_model]
    for doubt in results.rows("FROM store.doubts ORDER BY ALL"):
        rows = [lists[doubt[f"{side}list_name"]].rows[doubt[f"{side}record_key"]] for side in ("", "other_")]
        pairs.append((Topic(doubt["question"]), rows))
    for topic, rows in {(topic, places(rows)): (topic, rows) for topic, rows in pairs}.values():
        if only is None or only in {row.list_name for row in rows}:
            mine, theirs = (lists[row.list_name].numbers(row.record.key) for row in rows)
            do_clash = any(mine[name].isdisjoint(theirs[name]) for name in mine.keys() & theirs.keys())
            prompts = [one_or_two(topic, cited(rows[0].record), cited(rows[1].record), turn) for turn in range(2)]
            yield Question(prompts, rows, () if do_clash or places(rows) & by_people else (SAME, DIFFERENT))
