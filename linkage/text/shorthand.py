"""What hospitals' shorthand stands for: clipped words, regimens, brands, initials and lay words."""

from functools import cache, cached_property
from importlib import resources

from linkage.text.normalise import one_line
from linkage.text.words import stems

Phrase = tuple[str, ...]


class Shorthand:
    """`meanings` has each short form's long forms as they are typed, the commonest first."""

    def __init__(self, meanings: dict[str, list[str]]) -> None:
        self.meanings = meanings

    @classmethod
    def read(cls, text: str) -> "Shorthand":
        """From lines of `short = long | another long`."""
        found: dict[str, list[str]] = {}
        for number, line in enumerate(map(str.strip, text.splitlines()), 1):
            if line and not line.startswith("#"):
                short, _, rest = line.partition(" # ")[0].partition("=")
                longs = list(filter(None, map(one_line, rest.split("|"))))
                if not (longs and any(map(str.isalnum, short))) or set(short) & set(',"') or set(rest) & set("=>"):
                    raise ValueError(f"line {number} should be one short form, one equals sign and what it means.")
                found.setdefault(one_line(short), []).extend(longs)
        return cls(found)

    @cached_property
    def in_any_case(self) -> dict[str, list[str]]:
        return {short.lower(): longs for short, longs in self.meanings.items()}

    @cached_property
    def by_stems(self) -> dict[Phrase, list[Phrase]]:
        found: dict[Phrase, list[Phrase]] = {}
        for typed, longs in self.meanings.items():
            short = tuple(stems(typed))
            known = dict.fromkeys([*found.get(short, []), *(tuple(stems(long)) for long in longs)])
            if short and (others := [long for long in known if long and long != short]):
                found[short] = others
        return found


def _shipped(name: str) -> Shorthand:
    return Shorthand.read(resources.files(__package__).joinpath(name).read_text("utf-8"))


@cache
def shipped_shorthand() -> Shorthand:
    return _shipped("shorthand.txt")


@cache
def with_lay_words() -> Shorthand:
    """A lay word is a word in its own right, so it is never rewritten. It can only stand in for another."""
    return Shorthand(_shipped("lay-words.txt").meanings | shipped_shorthand().meanings)
