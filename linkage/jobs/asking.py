"""Asking a language model about the doubts, mixed with an exam, and applying what the exam allows."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from linkage.asking.exam import Known, Result, exam_on_pairs, exam_on_studies, marked, size_of
from linkage.asking.prompts import NONE, SAME, Opinion, Prompt, Topic
from linkage.asking.protocol import Server, read_answers, request_lines
from linkage.asking.questions import Listing, Question, doubts_on_pairs
from linkage.asking.replies import Replies
from linkage.decisions.safekeeping import restored_store
from linkage.decisions.store import LANGUAGE_MODEL, Action, Decision, counted, now
from linkage.documents.description import mark_of
from linkage.errors import InputError
from linkage.groups.grouping import Level
from linkage.jobs.deciding import catch_up, show_decisions
from linkage.outputs.destinations import Destination
from linkage.registries.build import open_registry
from linkage.results.store import reading, rewriting
from linkage.storage.workspace import Workspace
from linkage.text.normalise import digest

log = logging.getLogger(__name__)

_UNNAMED = "unnamed"
_PAIRS = (Topic.TRIAL, Topic.PUBLICATION)


@dataclass(frozen=True)
class Section:
    """Doubts of one topic, and their exam. Pairs span the lists, so theirs has no `list_name`."""

    topic: Topic
    list_name: str | None
    doubts: Sequence[Question]
    exam: Sequence[Known]
    target_precision: float


class Sitting:
    """All that there is to ask today."""

    def __init__(self, workspace: Workspace, only: str | None, target_precision: float | None) -> None:
        catch_up(workspace)
        self._workspace, self._replies = workspace, Replies(workspace)
        with reading(workspace) as results, open_registry(workspace) as registry:
            decisions, self._only = restored_store(workspace).in_force(), only and results.choose_list(only)
            self._lists = {name: Listing(results, name, decisions) for name in results.list_names()}
            self._runs = results.rows("SELECT max(run_id) FROM store.runs")
            chosen = [one for name, one in self._lists.items() if self._only in (None, name)]
            targets = {
                one.name: target_precision or (results.latest_run(one.name) or {})["target_precision"] for one in chosen
            }
            self.sections: list[Section] = []
            for listing, target in zip(chosen, targets.values(), strict=True):
                if doubts := list(listing.doubts_on_studies(registry)):
                    exam = exam_on_studies(listing, registry, size_of(target))
                    self.sections.append(Section(Topic.STUDY, listing.name, doubts, exam, target))
                self.sections.append(
                    Section(Topic.OUTCOMES, listing.name, list(listing.doubts_on_outcomes()), [], target)
                )
            pairs, target = list(doubts_on_pairs(results, self._lists, self._only)), max(targets.values())
            for topic in _PAIRS:
                if doubts := [one for one in pairs if one.topic == topic]:
                    exam = exam_on_pairs(topic, self._lists, size_of(target))
                    self.sections.append(Section(topic, None, doubts, exam, target))

    def prompts(self) -> list[Prompt]:
        """In the order of their hashes, which mixes the exam in."""
        found = [prompt for section in self.sections for one in section.doubts for prompt in one.prompts]
        found += [one.prompt for section in self.sections for one in section.exam]
        return [prompt for _, prompt in sorted({one.key: one for one in found}.items())]

    def unanswered(self, model: str) -> list[Prompt]:
        replies = self._replies.of(model)
        return [one for one in self.prompts() if one.key not in replies]

    def write_requests(self, model: str | None, output: Destination) -> int:
        name = model or self._replies.latest_model() or _UNNAMED
        # With no name, the next model may be another, which has to answer everything.
        prompts = self.unanswered(name) if model else self.prompts()
        with output.writing() as draft, draft.open("w", encoding="utf-8") as file:
            file.writelines(request_lines(prompts, name))
        return len(prompts)

    def read_answers(self, model: str | None, path: Path) -> str:
        """Returns the model's name."""
        read, asked = read_answers(path), {one.key for one in self.prompts()}
        fitting = {key: reply for key, reply in read.items() if key in asked}
        if not fitting and self.unanswered(model or self._replies.latest_model() or _UNNAMED):
            raise InputError(f"{path} answers none of this workspace's questions. Write them anew with --requests.")
        if len(fitting) < len(read):
            log.warning("Answers to questions that are no longer asked: %d.", len(read) - len(fitting))
        served_as = max((one.served_as for one in fitting.values()), default="")
        if model and served_as and not served_as.startswith(model):
            log.warning(
                "The answers say that they are from %s. They are credited to %s, as you asked.", served_as, model
            )
        name = model or served_as or self._replies.latest_model()
        self._replies.add(name or _UNNAMED, fitting)
        return name or _UNNAMED

    def ask(self, server: Server, model: str) -> None:
        """A second round is needed if the server turns out to have another model under that name."""
        for _ in range(2):
            if prompts := self.unanswered(model):
                log.info("Asking %s %s questions.", model, f"{len(prompts):,}")
            for key, reply in server.ask(prompts):
                self._replies.add(model, {key: reply})

    def conclude(self, model: str) -> Counter[str]:
        """Stores the opinions and the exams, and settles what may be. Counts the doubts by what became of them."""
        replies, by, counts = self._replies.of(model), f"{LANGUAGE_MODEL}{model}", Counter[str]()
        exams, opinions, settled, stale = [], [], list[Decision](), list[Decision]()
        earned = {(half, row.record.key) for one in self._lists.values() for half, row in one.owner_of.items()}
        for section in self.sections:
            result = marked(section.exam, replies, section.target_precision)
            exams += [_exam_row(section, result, model)] * (section.topic != Topic.OUTCOMES)
            standing = _by_row(earned, section.topic)
            for question in section.doubts:
                opinion, before = question.opinion(replies), _standing_on(question, standing)
                opinions += [_opinion_row(question, opinion, model)] if opinion else []
                is_waiting = result.replied < result.questions or any(
                    one.key not in replies for one in question.prompts
                )
                if opinion and opinion.answer in question.may_settle and result.allows(opinion.answer):
                    made = _decisions(question, opinion, by)
                    if _gists(made) != _gists(before):
                        settled += made
                        stale += before
                    counts["settled"] += 1
                else:
                    stale += [one for one in before if one.decided_by == by and not is_waiting]
                    counts["with an opinion for a person" if opinion else "with no usable answer"] += 1
        self._store(exams, opinions)
        restored_store(self._workspace).add(settled, undoing=stale)
        show_decisions(self._workspace, {one.list_name for one in (*settled, *stale)})
        return counts

    def _store(self, exams: list[dict[str, Any]], opinions: list[dict[str, Any]]) -> None:
        with rewriting(self._workspace) as results:
            if self._runs != results.rows("SELECT max(run_id) FROM store.runs"):
                raise InputError("A list was matched meanwhile. The replies are kept: run this again to apply them.")
            of_list = "$1::VARCHAR IS NULL OR list_name IS NULL OR $1 IN (list_name{})"
            results.connection.execute(f"DELETE FROM store.exams WHERE {of_list.format('')}", [self._only])
            results.connection.execute(
                f"DELETE FROM store.opinions WHERE {of_list.format(', other_list_name')}", [self._only]
            )
            results.insert("exams", exams, marked_at=datetime.now(UTC).replace(tzinfo=None, microsecond=0))
            results.insert("opinions", opinions)


def withdraw(workspace: Workspace, only: str | None, model: str | None) -> int:
    """Undoes what language models have settled, and returns how much that was."""
    with reading(workspace) as results:
        only = only and results.choose_list(only)
    store = restored_store(workspace)
    own = [one for one in store.in_force() if one.is_by_language_model]
    own = [one for one in own if not model or one.decided_by == f"{LANGUAGE_MODEL}{model}"]
    pairs = {one.pair for one in own if one.pair and one.list_name == only}
    own = [one for one in own if only in (None, one.list_name) or one.pair in pairs]
    store.add([], undoing=own)
    show_decisions(workspace, {one.list_name for one in own})
    return counted(own)


_Standing = Mapping[tuple[str, str], list[Decision]]


def _by_row(owned: set[tuple[Decision, str]], topic: Topic) -> _Standing:
    """What language models have settled on that topic."""
    actions = {Topic.STUDY: {Action.ACCEPT, Action.NO_MATCH}, Topic.OUTCOMES: set[Action]()}.get(topic)
    if actions is None:
        actions = {Level(topic).action(is_same=is_same) for is_same in (True, False)}
    found: dict[tuple[str, str], list[Decision]] = {}
    for decision, key in owned:
        if decision.is_by_language_model and decision.action in actions:
            found.setdefault((decision.list_name, key), []).append(decision)
    return found


def _standing_on(question: Question, standing: _Standing) -> list[Decision]:
    sides = [standing.get((row.list_name, row.record.key), []) for row in question.rows]
    shared = set.intersection(*({one.pair for one in side} for side in sides))
    return [one for side in sides for one in side if one.pair in shared]


def _decisions(question: Question, opinion: Opinion, by: str) -> list[Decision]:
    said: dict[str, Any] = {"decided_by": by, "decided_at": now(), "note": opinion.reason}
    if question.topic in _PAIRS:
        action = Level(question.topic).action(is_same=opinion.answer == SAME)
        said |= {"action": action, "pair": digest(said, question.prompts[0].key)[:12]}
    else:
        said |= {"action": Action.NO_MATCH} if opinion.answer == NONE else {"action": Action.ACCEPT}
        said["nct_id"] = opinion.answer * (opinion.answer != NONE)
    return [Decision(**said, **row.description(), detail=mark_of(row.record)) for row in question.rows]


def _gists(decisions: Sequence[Decision]) -> set[tuple[str, ...]]:
    return {(one.action, one.nct_id, one.decided_by) for one in decisions}


def _exam_row(section: Section, result: Result, model: str) -> dict[str, Any]:
    low, high = result.joins.interval if result.joins.total else (None, None)
    return (
        {"list_name": section.list_name, "question": section.topic, "model": model}
        | {name: getattr(result, name) for name in ("questions", "own_questions", "target_precision")}
        | {"matches": result.joins.total, "right_matches": result.joins.hits, "precision": result.joins.value}
        | {"precision_low": low, "precision_high": high}
        | {"denials": result.denials.total, "right_denials": result.denials.hits}
        | {"passed": not result.shortfall, "reason": result.shortfall or None}
    )


def _opinion_row(question: Question, opinion: Opinion, model: str) -> dict[str, Any]:
    stored = opinion._asdict() | {"question": question.topic, "model": model}
    for side, row in zip(("", "other_"), question.rows, strict=False):
        stored |= {f"{side}list_name": row.list_name, f"{side}record_key": row.record.key}
    return stored
