"""Marking the words of a sentence that name its primary outcome, with a linear-chain conditional random field."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

from linkage.storage.files import read_json
from linkage.weights import OUTCOME_TAGGER

Span = tuple[int, int]

TOKEN = re.compile(r"\w+(?:[-'’/.]\w+)*|[^\w\s]")
_PRIMARY = re.compile(r"(?:co-?)?primary|main|principal")
_SECONDARY = re.compile(r"secondary|tertiary|exploratory")
_NOUN = re.compile(r"outcomes?|end-?points?|points?|measures?|variables?|parameters?|criteri(?:on|a)")
_JOINS = frozenset("was were is are be : included include includes including as of ( , - – —".split())
# Words that open or close a clause, whose order tells which side of "primary outcome" the outcome is on.
_FRAME = _JOINS | set("; ) . which that will using by defined measured assessed for on in with between".split())


@dataclass(frozen=True)
class Tagger:
    """`weights` favour a word being inside an outcome. `steps[a][b]` is the score of state b after state a."""

    weights: dict[str, float]
    steps: list[list[float]]

    @classmethod
    @cache
    def shipped(cls) -> Self:
        return cls(**read_json(OUTCOME_TAGGER))

    def spans(self, sentence: str, *, of_secondary: bool = False) -> list[Span]:
        """Secondary outcomes are announced as primary ones are, so the two words swap places to find them."""
        tokens = list(TOKEN.finditer(sentence))
        words = [_swapped(token.group()) if of_secondary else token.group() for token in tokens]
        spans: list[Span] = []
        inside = self.tags(words)
        for at, token in enumerate(tokens):
            if inside[at]:
                spans.append((spans.pop()[0] if at and inside[at - 1] else token.start(), token.end()))
        return spans

    def tags(self, words: Sequence[str]) -> list[int]:
        """Viterbi's best path."""
        best, came_from = [0.0, 0.0], []
        for features in features_of(words):
            came_from.append([max((0, 1), key=lambda a: best[a] + self.steps[a][b]) for b in (0, 1)])
            best = [best[a] + self.steps[a][b] for b, a in enumerate(came_from[-1])]
            best[1] += sum(self.weights.get(feature, 0.0) for feature in features)
        path = [int(best[1] > best[0])]
        for choices in reversed(came_from[1:]):
            path.append(choices[path[-1]])
        return path[::-1][: len(words)]


def _swapped(word: str) -> str:
    return "secondary" if _PRIMARY.fullmatch(word.lower()) else "primary" if word.lower() == "secondary" else word


def features_of(words: Sequence[str]) -> Iterator[list[str]]:
    plain = [re.sub(r"\d+", "0", word.lower()) for word in words]
    plain = ["primary" if _PRIMARY.fullmatch(word) else word for word in plain]
    padded = ["^", "^", *plain, "$", "$"]
    cues = list(_cues(plain))
    depth = 0
    for at, word in enumerate(plain):
        depth = max(0, depth + (word in "([") - (at > 0 and plain[at - 1] in ")]"))
        far_left, left, _, right, far_right = padded[at : at + 5]
        side, *place = _place(plain, cues, at)
        near = [f"w={word}", f"l={left}", f"r={right}", f"depth={min(depth, 2)}"]
        yield [
            *near,
            *(f"{side}|{feature}" for feature in near),
            *(f"{side}|{feature}" for feature in place),
            side,
            f"ll={far_left}",
            f"rr={far_right}",
            f"lw={left} {word}",
            f"wr={word} {right}",
            f"lll={far_left} {left}",
            f"rrr={right} {far_right}",
            f"end={word[-3:]}",
            f"shape={words[at].istitle()}{words[at].isupper()}",
        ]


def _cues(words: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """The first and last word of each phrase such as "primary efficacy end point", and its role."""
    for at, word in enumerate(words):
        if word == "primary" or _SECONDARY.fullmatch(word):
            nouns = [n for n in range(at + 1, min(at + 5, len(words))) if _NOUN.fullmatch(words[n])]
            last = next((n for n in nouns if n + 1 not in nouns), at)
            yield at, last, ("P" if word == "primary" else "S") + ("" if nouns else "?")


def _place(words: Sequence[str], cues: Sequence[tuple[int, int, str]], at: int) -> list[str]:
    """Where a word stands beside the cue before it, or failing that the one after, and what lies between."""
    sure = [cue for cue in cues if "?" not in cue[2]] or cues
    earlier = [cue for cue in sure if cue[0] <= at]
    if not sure:
        return ["none"]
    first, last, role = earlier[-1] if earlier else sure[0]
    if first <= at <= last:
        return ["cue"]
    between = words[last + 1 : at] if earlier else words[at + 1 : first][::-1]
    frame = [word for word in between if word in _FRAME]
    beside = " ".join(words[last + 1 : last + 3]), " ".join(words[max(0, first - 2) : first])
    side = f"{'after' if earlier else 'before'} {role}{' joined' if _JOINS.intersection(frame) - {'of'} else ''}"
    since = next((n for n, word in enumerate(reversed(between)) if word in _FRAME), len(between))
    return [
        side,
        f"far={len(between).bit_length()}",
        f"frame={' '.join(frame[:4])}{'+' * (len(frame) > 4)}",
        f"first={' '.join(frame[:1])}",
        f"last={' '.join(frame[-1:])}",
        f"last2={' '.join(frame[-2:])}",
        f"last={' '.join(frame[-1:])} {min(since, 3)}",
        f"then={beside[0]}",
        f"then1={beside[0].partition(' ')[0]}",
        f"led={beside[1]}",
        f"opens={first < 3}",
        f"noun={words[last]}",
        *(f"past={word}" for word in sorted(set(between[:40]))),
    ]
