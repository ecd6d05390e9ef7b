"""Whether two citations are copies of one publication. Losing one is far worse than keeping a copy.

A preprint, a conference abstract and the article share a title and authors, so only where they appeared tells them
apart. Each part of two citations agrees (True), differs (False), or is missing from one of them (None).
"""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

from linkage.documents.record import Record
from linkage.text.normalise import fold
from linkage.text.words import STOP_WORDS

_WORD = re.compile(r"[^\W_]+")
# What libraries add to a title: "[Review] [45 refs]", "[French]", "(Structured abstract)", a note of retraction.
_ADDED = re.compile(
    r"(?<=.{10})\[(?:erratum|retract|republished|reprint).*|(?<=.)\[[^\[\]]{0,40}\](?=[ .\[]*(?:\[|$))"
    r"|\((?:retracted|provisional|structured|brief record|cochrane|review\)|protocol\))[^()]*\)?"
    r"|^\W*(?:retracted|withdrawn)(?: article)?\s*[:\])]|\.{3} ?\[?(?:corrected|including|with consumer).*"
)
# These are publications of their own, which repeat another's title.
_NOTICE = re.compile(
    r"^\W*(?:erratum|errata|corrigendum|correction(?= to| for|:)|retraction|re:|reply|authors?'? repl|in reply"
    r"|response to(?! \w+ (?:in|of|and)\b)|comment(?:ary)?\b|letter\b)"
    r"|\b(?:reply|authors?'? response)\W*$|\(vol \d+, pg"
)
_LABELS = re.compile(r"\b(?:\d+|i{1,3}|iv|v|vi{1,3}|[a-e])\b")
_NUMBER = re.compile(r"\d+")
_PAGE = re.compile(r"([a-z]*)0*(\d+)")
_DATE_FOR_PAGES = re.compile(r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|suppl|t)-|-[a-z]{3}$")
_NOT_A_NAME = frozenset("and et al jr van von der den de del anonymous anon no authors listed author".split())
_SAME_TITLE, _NEAR_TITLE, _RELATED_TITLE = 96, 88, 60
_LONGEST_TITLE, _LONGEST_BYLINE = 400, 400
_SHORTEST_PART, _TELLING_TITLE = 20, 25
_SAME_JOURNAL = 92
# An abstract or a letter shares its page with others.
_PAGES_OF_AN_ARTICLE = 3


class Copy(NamedTuple):
    """`doubt` is empty if the two are surely copies."""

    agreements: list[str]
    doubt: str = ""


@dataclass(frozen=True, eq=False)
class Cited:
    """A record's citation, in the form that is compared."""

    record: Record

    @cached_property
    def words(self) -> list[str]:
        title = fold(self.record.title[:_LONGEST_TITLE])
        return _WORD.findall(_ADDED.sub(" ", title)) or _WORD.findall(title)

    @cached_property
    def title(self) -> str:
        return "".join(self.words)

    @cached_property
    def is_notice(self) -> bool:
        return bool(_NOTICE.search(fold(self.record.title[:_LONGEST_TITLE])))

    @cached_property
    def names(self) -> list[str]:
        """Surnames and given names alike, since libraries swap them."""
        byline = self.record.citation.authors[:_LONGEST_BYLINE].replace("?", "")
        words = (word for word in _WORD.findall(byline) if len(word) > 3 or byline.isupper() or not word.isupper())
        return [word for word in fold(" ".join(words)).split() if len(word) > 1 and word not in _NOT_A_NAME]

    @cached_property
    def volume(self) -> str:
        return next(iter(_NUMBER.findall(self.record.citation.volume)), "").lstrip("0")

    @cached_property
    def issue(self) -> str:
        issue = self.record.citation.issue.strip()
        return issue.lstrip("0") if issue.isdigit() else ""

    @cached_property
    def pages(self) -> tuple[str, int, int] | None:
        """The letters before the first page, the first page, and the last. "1158-70" ends at 1170."""
        typed = self.record.citation.pages[:40].lower()
        if _DATE_FOR_PAGES.search(typed) or "10." in typed or not (found := _PAGE.findall(typed)):
            return None
        (letters, first), last = found[0], found[:2][-1][1]
        return letters, int(first), max(int(first), int(first[: -len(last)] + last))

    @cached_property
    def numbers(self) -> dict[str, set[str]]:
        keys = real_publications(self.record)
        return {kind: {key for key in keys if key.startswith(kind)} for kind in ("PMID", "DOI")}

    @cached_property
    def signature(self) -> tuple[object, ...]:
        """Equal for citations that cannot be told apart."""
        citation = self.record.citation
        place = citation.year or 0, _journal_words(citation.journal), self.volume, self.issue, citation.pages
        return self.title, self.is_notice, *place, tuple(self.names), tuple(sorted(real_publications(self.record)))


# Placeholders are one digit repeated, or a DOI of no publisher.
_PUBLICATION = re.compile(r"PMID:(?!(\d)\1+$|12345678$)\d+|DOI:(?!10\.0+/).+")


def real_publications(record: Record) -> set[str]:
    return set(filter(_PUBLICATION.fullmatch, record.document.publications))


def compare_citations(one: Cited, other: Cited) -> Copy | None:
    """None if they are two publications."""
    parts, title = _parts(one, other), _title_likeness(one, other)
    agreements = ["title"] * (title >= _NEAR_TITLE) + [name for name, agrees in parts.items() if agrees]
    if parts["PMID"]:
        return Copy(agreements, "" if title >= _RELATED_TITLE or parts["authors"] else "their titles differ.")
    if one.is_notice != other.is_notice and not (parts["pages"] and parts["volume"] and _is_article(one, other)):
        return None
    if parts["PMID"] is False:
        return None
    if parts["DOI"]:
        return _by_doi(parts, title, agreements, is_article=_is_article(one, other))
    found = _by_place(one, other, parts, title)
    if found is not None and parts["DOI"] is False:
        found = "they have two DOIs." if parts["pages"] and not found else None
    return None if found is None else Copy(agreements, found)


def contradict(one: Cited, other: Cited) -> bool:
    """Two such citations must not be joined through a third that says less."""
    parts = _parts(one, other)
    if parts["PMID"] is not None or parts["DOI"] is False:
        return not parts["PMID"]
    differing = [name for name in ("journal", "year", "volume", "pages") if parts[name] is False]
    return bool(differing) and compare_citations(one, other) is None


def _parts(one: Cited, other: Cited) -> dict[str, bool | None]:
    def equal(mine: object, theirs: object) -> bool | None:
        return mine == theirs if mine and theirs else None

    a, b = one.record.citation, other.record.citation
    return {
        "authors": _authors_agree(one.names, other.names),
        "year": equal(a.year, b.year),
        "journal": _journals_agree(a.journal, b.journal),
        "volume": equal(one.volume, other.volume),
        "issue": equal(one.issue, other.issue),
        "pages": equal(one.pages and one.pages[1], other.pages and other.pages[1]),
        **{
            kind: bool(mine & other.numbers[kind]) if mine and other.numbers[kind] else None
            for kind, mine in one.numbers.items()
        },
    }


def _by_doi(parts: dict[str, bool | None], title: float, agreements: list[str], *, is_article: bool) -> Copy | None:
    """All the abstracts of a conference may have one DOI, and so may the letters on one article."""
    if title >= _SAME_TITLE and not (parts["authors"] is False and parts["pages"] is False):
        return Copy(agreements, "their authors differ." * (parts["authors"] is False and not is_article))
    if parts["authors"] is False or parts["pages"] is False:
        return None
    if is_article and parts["pages"]:
        return Copy(agreements)
    is_related = title >= _RELATED_TITLE or (parts["authors"] and parts["pages"])
    return Copy(agreements, "their titles differ" + " a little" * (title >= _NEAR_TITLE) + ".") if is_related else None


def _by_place(one: Cited, other: Cited, parts: dict[str, bool | None], title: float) -> str | None:
    """Any doubt, in words. None for two publications."""
    years = abs((one.record.citation.year or 0) - (other.record.citation.year or 0)) * (parts["year"] is False)
    if parts["pages"] and parts["volume"] is not False and (parts["journal"] or parts["volume"]):
        return _on_one_page(one, other, parts, title, years)
    # Two journals seldom reach one volume in one year, so that shows another name for the same journal.
    is_elsewhere = parts["journal"] is False and not (parts["volume"] and parts["year"])
    if title < _NEAR_TITLE or parts["authors"] is False or is_elsewhere or years > 1:
        return None
    if parts["volume"] is False:
        is_slip = one.pages == other.pages and _is_article(one, other) and parts["authors"] and title >= _SAME_TITLE
        return ("" if is_slip else "their volumes differ.") if parts["pages"] and not years else None
    is_plain = title >= _SAME_TITLE and len(one.title) >= _TELLING_TITLE
    if parts["pages"] is False:
        return _on_other_pages(one, other, parts) if is_plain else None
    if parts["issue"] is False:
        return "their issues differ." if is_plain and not years else None
    # An article is online, with no volume or pages, up to a year before it is in print.
    is_early = parts["journal"] and (
        parts["volume"] or not all(each.volume or each.issue or each.pages for each in (one, other))
    )
    if years and not is_early:
        return "their years differ." if is_plain else None
    if title < _SAME_TITLE:
        return "their titles differ a little."
    has_enough = (parts["authors"] or parts["journal"]) if is_plain else parts["authors"] and parts["journal"]
    return "" if has_enough else "they say too little to be sure."


def _on_one_page(one: Cited, other: Cited, parts: dict[str, bool | None], title: float, years: int) -> str | None:
    if years and not parts["volume"]:  # each update of a Cochrane review keeps its number
        return "their years differ." if years == 1 and parts["issue"] is not False and title >= _SAME_TITLE else None
    is_article = _is_article(one, other)
    # A column may have its page in every issue, and so may a Cochrane review.
    if parts["issue"] is False:
        is_plain = title >= _SAME_TITLE and len(one.title) >= _TELLING_TITLE
        has_range = one.pages and one.pages == other.pages and one.pages[1] < one.pages[2]
        return ("" if has_range and not years else "their issues differ.") if is_plain else None
    if title >= _SAME_TITLE:
        return "" if parts["authors"] is not False or is_article else "their authors differ."
    if parts["authors"] is False or (parts["journal"] is False and title < _NEAR_TITLE):
        return None
    # One of the two may be a translation.
    if is_article and (parts["authors"] or title >= _NEAR_TITLE) and years <= 1:
        return ""
    return "their titles differ a little." if title >= _NEAR_TITLE else None


def _on_other_pages(one: Cited, other: Cited, parts: dict[str, bool | None]) -> str | None:
    """Some libraries count an article's pages from 1, or give its number in their place."""
    if not (parts["journal"] and parts["authors"] and one.pages and other.pages) or parts["issue"] is False:
        return None
    is_numbered = any(pages[1] == 1 < pages[2] for pages in (one.pages, other.pages))
    has_one_end = str(one.pages[2]).endswith(str(other.pages[2])) or str(other.pages[2]).endswith(str(one.pages[2]))
    is_supplement = any(
        "s" in each.pages[0] or "supp" in each.record.citation.issue.lower() for each in (one, other) if each.pages
    )
    do_overlap = max(one.pages[1], other.pages[1]) <= min(one.pages[2], other.pages[2])
    return (
        ""
        if (parts["issue"] or is_numbered or has_one_end or do_overlap) and not is_supplement
        else "their pages differ."
    )


def _is_article(one: Cited, other: Cited) -> bool:
    return any(each.pages and each.pages[2] - each.pages[1] + 1 >= _PAGES_OF_AN_ARTICLE for each in (one, other))


def _title_likeness(one: Cited, other: Cited) -> float:
    """A title may lack its subtitle, or have its translation added. "Part 1" and "Part 2" are never the same."""
    if one.title == other.title:
        return 100 * bool(one.title)
    short, long = sorted((one.title, other.title), key=len)
    likeness = _SAME_TITLE if len(short) >= _SHORTEST_PART and short in long else fuzz.ratio(short, long)
    if likeness < _NEAR_TITLE:
        return likeness
    mine, theirs = (set(each.words) for each in (one, other))
    lost, gained = (
        {word for word in words if word not in title} for words, title in ((mine, other.title), (theirs, one.title))
    )
    is_reworded = any(all(fuzz.ratio(word, new) < _RELATED_TITLE for new in gained) for word in lost) and gained
    is_relabelled = all(_LABELS.search(" ".join(words)) for words in (mine - theirs, theirs - mine))
    return _NEAR_TITLE if is_reworded or is_relabelled else _SAME_TITLE


def _authors_agree(mine: list[str], theirs: list[str]) -> bool | None:
    if not (mine and theirs):
        return None
    few, many = sorted((mine, theirs), key=len)
    joined = "".join(many)
    shared = sum(name in many or (len(name) > 3 and name in joined) for name in few)
    return 2 * shared >= len(few) or (shared >= 2 and few[0] in many) or fuzz.ratio("".join(few), joined) >= _NEAR_TITLE


@lru_cache(maxsize=50_000)
def _journal_words(journal: str) -> tuple[tuple[str, ...], ...]:
    """Its whole name, and each part of it, such as the name before a subtitle or a translation."""
    name = fold(journal[:_LONGEST_TITLE])
    parts = dict.fromkeys((name, *re.split(r"[:=/(\[\n]| - |(?<=\w{4})\.(?=\w)|\bconference\b", name)[:3]))
    words = (tuple(word for word in _WORD.findall(part) if word not in STOP_WORDS) for part in parts)
    return tuple(filter(None, words))


@lru_cache(maxsize=50_000)
def _journals_agree(first: str, second: str) -> bool | None:
    mine, theirs = _journal_words(first), _journal_words(second)
    if not (mine and theirs):
        return None
    pairs = [(a, b) for a in mine[:2] for b in theirs] + [(a, b) for a in theirs[:2] for b in mine]
    return any(_is_short_for(a, b) or fuzz.ratio("".join(a), "".join(b)) >= _SAME_JOURNAL for a, b in pairs)


def _is_short_for(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """ "J Natl Cancer Inst" and "JNCI" are both short for the Journal of the National Cancer Institute."""
    if len(first) != len(second):
        return any(short == ("".join(word[0] for word in long),) for short, long in ((first, second), (second, first)))
    words = (sorted(two, key=len) for two in zip(first, second, strict=True))
    return all(a[0] == b[0] and LCSseq.similarity(a, b) == len(a) for a, b in words)
