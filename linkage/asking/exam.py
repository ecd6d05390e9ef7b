"""Questions whose answers are known, and what a model's replies to them allow it to settle."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from typing import NamedTuple

from rapidfuzz import fuzz, process, utils

from linkage.asking.prompts import DIFFERENT, NONE, SAME, UNSURE, Prompt, Topic, one_or_two, which_study
from linkage.asking.questions import STUDIES_OFFERED, Listing, answer_of, places, ruled_pairs, topic_of
from linkage.decisions.making import ListRow
from linkage.documents.description import Fields, cited, described
from linkage.documents.document import Document
from linkage.evaluation.metrics import Share, share
from linkage.profiles.reading import profiles_of
from linkage.registries.reader import Registry
from linkage.search.blend import search_documents
from linkage.text.normalise import digest, digest_number

# To miss a link costs less than to make a wrong one.
RIGHT_WHEN_DENYING = 0.9

_FEWEST_JOINS, _QUESTIONS_FOR_EACH, _MOST_QUESTIONS = 20, 4, 4_000
_DRAWN_FOR_EACH, _MOST_PAIRED = 6, 2_000
_FEWEST_WORDS, _SAME_TITLE = 4, 90


class Known(NamedTuple):
    """`is_own` tells the workspace's rows from those that were made from the registry."""

    prompt: Prompt
    answer: str
    is_own: bool = True


class Result(NamedTuple):
    """`joins` are the replies that name a study or say "same", and `denials` those that say there is none, or two."""

    questions: int
    own_questions: int
    replied: int
    joins: Share
    denials: Share
    target_precision: float

    @property
    def shortfall(self) -> str:
        """Why the model did not pass, if it did not."""
        needed = joins_needed(self.target_precision)
        if self.questions < 2 * needed:
            return f"Too few answers are known: an exam at this precision needs {2 * needed}."
        if self.replied < self.questions:
            return f"Questions that still wait for a reply: {self.questions - self.replied:,}."
        if self.joins.total and self.joins.hits < self.target_precision * self.joins.total:
            return f"It was right less often than {self.target_precision:g}."
        return f"It matched too few to show that precision: it takes {needed}." * (self.joins.total < needed)

    def allows(self, answer: str) -> bool:
        denials = self.denials
        can_deny = denials.total >= _FEWEST_JOINS and denials.hits >= RIGHT_WHEN_DENYING * denials.total
        return not self.shortfall and (can_deny or answer not in (NONE, DIFFERENT))


def joins_needed(target_precision: float) -> int:
    """With fewer, a model that is just at the target would not be expected to slip even once."""
    return max(_FEWEST_JOINS, math.ceil(round(1 / max(1 - target_precision, 1 / _MOST_QUESTIONS), 6)))


def size_of(target_precision: float) -> int:
    return min(_MOST_QUESTIONS, _QUESTIONS_FOR_EACH * joins_needed(target_precision))


def marked(exam: Sequence[Known], replies: Mapping[str, str], target_precision: float) -> Result:
    given = [(one, one.prompt.opinion_in(replies[one.prompt.key])) for one in exam if one.prompt.key in replies]
    said = [(opinion.answer, one.answer) for one, opinion in given if opinion and opinion.answer != UNSURE]
    joins, denials = (
        share([answer == right for answer, right in said if (answer in (NONE, DIFFERENT)) == is_denial])
        for is_denial in (False, True)
    )
    return Result(len(exam), sum(one.is_own for one in exam), len(given), joins, denials, target_precision)


class _Source(NamedTuple):
    """`studies` are the answer, if there is one, and then its look-alikes."""

    row: Fields
    answer: str
    studies: dict[str, Fields]
    is_own: bool

    def known(self, *, has_answer: bool) -> Known:
        offered = [pair for pair in self.studies.items() if has_answer or pair[0] != self.answer]
        prompt = which_study(self.row, dict(offered[:STUDIES_OFFERED]))
        return Known(prompt, self.answer if has_answer else NONE, self.is_own)


def exam_on_studies(listing: Listing, registry: Registry, size: int) -> list[Known]:
    """Half lack their answer. Where rows are too few, each is asked both ways."""
    sources = list(islice(_own_rows(listing, registry), size))
    sources += _made_rows(listing, registry, size - len(sources))
    # A hash decides the half, so that tomorrow's exam is nearly today's and its replies are at hand.
    ways = [(one, bool(digest_number(one.row) % 2)) for one in sources]
    ways += [(one, not has_answer) for one, has_answer in ways]
    exam = (one.known(has_answer=has_answer) for one, has_answer in ways if len(one.studies) > 1)
    return _first_distinct(exam, size)


def _own_rows(listing: Listing, registry: Registry) -> Iterator[_Source]:
    """Those whose text left the judge least sure come first, since they are most like the doubts."""
    ruled = (key for key, history in listing.histories.items() if history.ruling)
    answers = {key: NONE for key in ruled if listing.links[key]["decision"] == "no_match"} | listing.confirmed
    for key in sorted(answers, key=lambda key: (listing.links[key]["probability"] or 0, key)):
        record, answer = listing.rows[key].record, answers[key]
        wanted = list(dict.fromkeys([answer, *(one.nct_id for one in listing.candidates[key][: STUDIES_OFFERED + 1])]))
        found = registry.studies(wanted)
        if answer in found or answer == NONE:
            studies = {nct_id: described(found[nct_id]) for nct_id in wanted if nct_id in found}
            yield _Source(described(record.document), answer, studies, True)


def _made_rows(listing: Listing, registry: Registry, count: int) -> list[_Source]:
    """A study's brief title is the row, and no study shows its own. Of those drawn, the least plain are kept."""
    if count <= 0:
        return []
    near = {one.nct_id for candidates in listing.candidates.values() for one in candidates}
    drawn = sorted(near, key=digest)[: _DRAWN_FOR_EACH * count]
    others = f"SELECT nct_id FROM positions ORDER BY md5(nct_id) LIMIT {_DRAWN_FOR_EACH * count - len(drawn)}"
    studies = registry.studies({*drawn, *registry.query(others)[0].to_pylist()})
    usable = [one for _, one in sorted(studies.items()) if _has_two_titles(one)]
    rows = [Document(title=one.short_title) for one in usable]
    hits = list(search_documents(rows, profiles_of(rows), registry)) if rows else []
    offered = [
        list(dict.fromkeys([one.nct_id, *(hit.nct_id for hit in found)]))[: STUDIES_OFFERED + 1]
        for one, found in zip(usable, hits, strict=True)
    ]
    shown = registry.studies({nct_id for ids in offered for nct_id in ids})
    fields = {nct_id: described(replace(study, short_title="")) for nct_id, study in shown.items()}
    usual, made = _usual_fields(listing), []
    for study, ids in zip(usable, offered, strict=True):
        studies_shown = {nct_id: fields[nct_id] for nct_id in ids if "title" in fields[nct_id]}
        if study.nct_id in studies_shown and not any(_fits_too(study, shown[one], registry) for one in ids[1:]):
            facts = {"sponsor": study.sponsor, "start": str(study.start_date or "")[:4]}
            row = described(Document(title=study.short_title)) | {k: v for k, v in facts.items() if v and k in usual}
            made.append(_Source(row, study.nct_id, studies_shown, False))
    return sorted(made, key=_lead_of_the_answer)[:count]


def _usual_fields(listing: Listing) -> set[str]:
    """A made row may say as much as the list's rows do, but no exact date or size, which would give it away."""
    counts = Counter(name for row in listing.rows.values() for name in described(row.record.document))
    return {name for name, count in counts.items() if count > len(listing.rows) / 2}


def _fits_too(study: Document, rival: Document, registry: Registry) -> bool:
    """Where a rival has the study's title, or all the words of its brief one, there is no one right answer."""
    mine, theirs = ({frozenset(registry.lexicon.terms(title)) for title in one.titles} for one in (study, rival))
    said = registry.lexicon.terms(" ".join((*rival.titles, *rival.conditions, *rival.interventions)))
    return bool(mine & theirs) or set(registry.lexicon.terms(study.short_title)) <= set(said)


def _has_two_titles(study: Document) -> bool:
    is_telling = len(study.short_title.split()) >= _FEWEST_WORDS and study.short_title in study.titles
    return is_telling and fuzz.ratio(study.title, study.short_title, processor=utils.default_process) < _SAME_TITLE


def _lead_of_the_answer(source: _Source) -> float:
    own, *others = (_likeness(source.row, fields) for fields in source.studies.values())
    return own - max(others, default=0)


def _likeness(first: Fields, second: Fields) -> float:
    return fuzz.token_set_ratio(first.get("title", ""), second.get("title", ""), processor=utils.default_process)


def exam_on_pairs(topic: Topic, lists: Mapping[str, Listing], size: int) -> list[Known]:
    """People's rulings come first. Whether two rows are one trial is also known from their confirmed studies."""
    ruled = {
        places(rows): (rows, answer_of(ruling))
        for ruling, rows in ruled_pairs(lists)
        if topic_of(ruling) == topic and not ruling.is_by_language_model
    }
    pairs = [*ruled.values(), *(_by_their_studies(lists) if topic == Topic.TRIAL else ())]
    halves = [
        _first_distinct(
            (Known(one_or_two(topic, cited(a.record), cited(b.record)), answer) for (a, b), answer in own), size // 2
        )
        for own in ([pair for pair in pairs if pair[1] == answer] for answer in (SAME, DIFFERENT))
    ]
    # With more of one than of the other, a model could pass by saying "same" to all.
    return [one for both in zip(*halves, strict=False) for one in both]


def _by_their_studies(lists: Mapping[str, Listing]) -> Iterator[tuple[list[ListRow], str]]:
    """The least alike of one study, and the most alike of two."""
    linked = [(nct_id, each.rows[key]) for each in lists.values() for key, nct_id in each.confirmed.items()]
    linked = sorted(linked, key=lambda one: (digest(one[0]), one[1].record.title))[:_MOST_PAIRED]
    titles = [row.record.title for _, row in linked]
    alike = process.cdist(titles, titles, scorer=fuzz.token_sort_ratio, processor=utils.default_process)
    same = [
        (a, b) for a, b in pairwise(range(len(linked))) if linked[a][0] == linked[b][0] and alike[a, b] < _SAME_TITLE
    ]
    nearest = (
        (a, next((b for b in (-alike[a]).argsort(kind="stable") if linked[b][0] != linked[a][0]), None))
        for a in range(len(linked))
    )
    different = [(a, int(b)) for a, b in nearest if b is not None]
    for answer, pairs, sign in ((SAME, same, 1), (DIFFERENT, different, -1)):
        for a, b in sorted(pairs, key=lambda pair: sign * alike[pair]):
            yield [linked[a][1], linked[b][1]], answer


def _first_distinct(exam: Iterable[Known], size: int) -> list[Known]:
    """Copies of a row must not count as so many right answers."""
    found: dict[str, Known] = {}
    for one in exam:
        if len(found) >= size:
            break
        found.setdefault(one.prompt.key, one)
    return list(found.values())
