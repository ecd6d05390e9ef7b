"""Taking an outcome apart: what is measured, with which tool, when, and by which metric."""

import re
from dataclasses import dataclass
from functools import lru_cache

from linkage.text.normalise import clean, one_line
from linkage.text.words import words

_ONES = "one two three four five six seven eight nine".split()
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split()
_TENS = dict(zip("twenty thirty forty fifty sixty seventy eighty ninety".split(), range(20, 100, 10), strict=True))
_NUMBER_NAMES = {name: value for value, name in enumerate(_ONES + _TEENS, 1)} | _TENS
_NAMED = rf"(?:(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_ONES)}))?|{'|'.join(_TEENS + _ONES)})\b"
_NUMBER = rf"(?:\d+(?:\.\d+)?(?:st|nd|rd|th)?|{_NAMED})"
_NUMBERS = rf"{_NUMBER}(?:(?:\s?[,/–-]\s?|,? (?:and|or|to) ){_NUMBER}){{0,12}}"
_UNIT = r"(?:year|yr|month|mo|week|wk|day|hour|hr|h|minute|min)s?"
_SPAN = rf"(?:{_NUMBERS}[\s-]?{_UNIT}\b|(?:year|month|week|day|hour|cycle|visit)s? ?{_NUMBERS}\b)"
_LEAD = r"(?:at|after|within|over|during|up to|until|through|by|from|to|between|in|for|on|and)"
_EVENT = (
    r"(?:(?:the )?(?:start|end|completion) of )?(?:the )?(?:last |first )?(?:follow[ -]?up|treatment|therapy|"
    r"randomi[sz]ation|surgery|baseline|intervention|enrol+ment|discharge|inclusion|dose|study|operation)(?: period)?"
)
_TIME_FRAME = re.compile(
    rf"""\[\s*time\ ?frame:?(?P<labelled>[^\]]*)\]?
    | (?:\b{_LEAD}\ ){{0,3}}(?:(?:the|a|an|approximately|about|first|baseline\ (?:to|and))\ ){{0,3}}
      (?<![\w.-])(?-x:{_SPAN})
      (?![\s-]*(?:walk|step|run\b|point|urin|recall|ambulatory))
      (?-x:(?:[\s-](?:of |after |post[ -]?|following |from |since )?{_EVENT}\b| period)?)
    | \b(?:at|to|until)\ (?:the\ )?(?:baseline|discharge|follow[\ -]?up|end\ of\ (?:the\ )?(?:study|treatment|trial))\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
_TOOL = re.compile(
    r"[,(]?\s*\b(?:(?:as |will be |was |were |is )?(?:measured|assessed|evaluated|determined|rated|recorded|quantified)"
    r" (?:by|with|using|on|via|through|according to|per)(?: using| means of)?|using|according to|as per)\b",
    re.IGNORECASE,
)
_DEFINITION = re.compile(r"[,(]?\s*\b(?:(?:which )?(?:is |was |will be )?defined (?:as|by)|i\.e\.)", re.IGNORECASE)
_METRICS = {
    "change": r"(?:(?:mean|median|absolute|relative|percent(?:age)?|average) )*(?:changes?|reduction|decrease|increase|"
    r"improvement|difference)s?(?: (?:from|over|since|between) (?:the )?baseline)?(?: and)? (?:in|of)\b"
    r"|(?:(?:mean|percent(?:age)?) )*(?:changes? )?(?:from|compared to|relative to) baseline",
    "time to event": r"time (?:to|until)(?: (?:the )?first)?\b",
    "proportion": r"(?:number|proportion|percent(?:age)?) of (?:participants|patients|subjects)"
    r"(?: (?:with|who|that|achieving|experiencing|reporting))?(?: (?:achieved?|experienced?|ha(?:ve|d)))?"
    r"|(?:incidence|occurrence|rates?) of\b",
}
_METRIC = {name: re.compile(rf"\b(?:{pattern})", re.IGNORECASE) for name, pattern in _METRICS.items()}
_PURPOSE = re.compile(
    r"^(?:to (?:evaluate|assess|determine|compare|measure|investigate|estimate|examine|test|study|describe) )?"
    r"(?:(?:the|a|an) )?(?:(?:mean|median|average) )?",
    re.IGNORECASE,
)
_COORDINATOR = re.compile(r"(?:[,;] (?:and |or )?| and/or | and | or | as well as )(?![^(]*\))")
_DAYS_IN = {"y": 365.25, "mo": 30.44, "w": 7.0, "d": 1.0, "h": 1 / 24, "mi": 1 / 1440}
_LONGEST_OUTCOME = 1_000


@dataclass(frozen=True)
class Outcome:
    """`timeless` is the whole text without its time frame and metric; `measure` also lacks tool and definition."""

    text: str
    timeless: str
    measure: str
    tool: str
    time_frame: str
    metric: str

    @property
    def parts(self) -> list[str]:
        return _COORDINATOR.split(self.measure)

    @property
    def variants(self) -> list[str]:
        """The ways in which another text might name this outcome."""
        bracketed = re.findall(r"\(([^()]{2,})\)", self.measure)
        return list(
            dict.fromkeys(text for text in (self.measure, self.tool, *self.parts[:8], *bracketed) if words(text))
        )

    @property
    def days(self) -> list[float]:
        """The points in time that the time frame names."""
        found = []
        for span in re.findall(_SPAN, self.time_frame.lower()):
            if unit := re.search(rf"(?<![a-z]){_UNIT}(?![a-z])", span):
                length = next(days for start, days in _DAYS_IN.items() if unit.group().startswith(start))
                found += [length * _value(number) for number in re.findall(_NUMBER, span)]
        return [days for days in found if days]


@lru_cache(maxsize=50_000)
def take_apart(text: str, time_frame: str = "") -> Outcome:
    rest = one_line(clean(text))[:_LONGEST_OUTCOME]
    frames = [time_frame, *(found["labelled"] or found.group() for found in _TIME_FRAME.finditer(rest))]
    timeless = one_line(_TIME_FRAME.sub(" ", rest))
    metric = ""
    for name, pattern in _METRIC.items():
        timeless, count = pattern.subn(" ", timeless)
        metric = metric or (name if count else "")
    timeless = _tidy(timeless)
    if not words(timeless):
        timeless = rest
    measure, *tool = _TOOL.split(_DEFINITION.split(timeless)[0], maxsplit=1)
    frame = one_line(" ".join(frames))
    return Outcome(text, timeless, _tidy(measure) or timeless, _tidy("".join(tool)), frame, metric)


def _value(number: str) -> float:
    if number[0].isdigit():
        return float(number.rstrip("stndrh"))
    return sum(_NUMBER_NAMES[name] for name in re.split("[ -]", number))


def _tidy(text: str) -> str:
    text = one_line(re.sub(r"\(\W*\)|(?<=\()\s+|\s+(?=[),])", "", text)).strip(" ,;:.-")
    text = _PURPOSE.sub("", re.sub(r"^(?:in|of|and) | (?:in|of|and|at|from)$", "", text))
    return text.removesuffix(")") if text.count(")") > text.count("(") else text
