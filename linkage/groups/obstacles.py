"""What keeps rows apart, in words."""

from dataclasses import replace
from itertools import product

from linkage.documents.document import Kind
from linkage.groups.group import Group
from linkage.groups.member import Member
from linkage.judge.differences.finding import Difference
from linkage.judge.judge import Judge


def clashing_numbers(first: Group, second: Group) -> str:
    """A trial has one number in a registry."""
    mine, theirs = first.numbers, second.numbers
    for registry in sorted(mine.keys() & theirs.keys()):
        if mine[registry].keys().isdisjoint(theirs[registry]):
            return f"{min(mine[registry].values())} and {min(theirs[registry].values())} are two registrations."
    return ""


def contradiction(judge: Judge, first: Group, second: Group) -> str:
    """Between any two rows of the groups, or between a row and the other group's study."""
    for side, others in ((first, second), (second, first)):
        for row in (side.differing[study] for study in sorted(others.links) if study in side.differing):
            return f"{row.name} differs from {row.leans_to}, as its own reason says."
    for one, other in product(first.wordings, second.wordings):
        if found := judge.difference(one.record.document, other.record.document):
            return _in_words(found, one, other)
    return ""


def other_wording(judge: Judge, one: Member, other: Member) -> str:
    """A paper may word its trial anew, but then its likeness to another row is no ground to join them."""
    found = judge.difference(*(replace(row.wording, kind=Kind.TRIAL) for row in (one, other)))
    return _in_words(found, one, other) if found else ""


def unrelated_titles(judge: Judge, one: Member, other: Member) -> str:
    return "their titles have next to nothing in common." * judge.are_unrelated(
        one.record.document, other.record.document
    )


def likelier_elsewhere(one: Member, other: Member) -> str:
    for row, linked in ((one, other), (other, one)):
        if linked.nct_id and row.leans_to not in (None, linked.nct_id) and not row.differs:
            return f"{row.name} is likelier to be {row.leans_to} than {linked.nct_id}."
    return ""


def _in_words(difference: Difference, one: Member, other: Member) -> str:
    said = [(one, difference.mine), (other, difference.theirs)][:: 1 if difference.mine else -1]
    return " and ".join(f'{row.name} says "{words}"' if words else f"{row.name} does not" for row, words in said) + "."
