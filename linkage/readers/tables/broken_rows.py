"""Repairing a table whose text held unquoted line breaks and delimiters."""

import re
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median

import numpy as np

from linkage.documents.record import Repair
from linkage.readers.tables.column_shapes import ColumnShapes
from linkage.readers.tables.rows import Row
from linkage.text.identifiers import nct_ids_in

# What each kind of damage costs, in the units of ColumnShapes' scores.
_STRAY_IN_PROSE = 1.0
_STRAY_ELSEWHERE = 4.0
_LINE_BREAK = 3.0
_FIELD_MISSING = 7.0
_ROW_CUT_SHORT = _ROW_PADDED = 4.0
# People put a space after a comma; programs put none after a delimiter.
_SPACE_AFTER_DELIMITER = 3.0
_OUT_OF_PLACE = -6.0
_CLEARLY_AN_OPENING = 1.0
_FEWEST_TO_LEARN_FROM = 10
_SHORTEST_RUN = 3
_MOST = 0.8
# A row may have a few words in the place of its code, such as "not yet registered".
_WORDS_OF_A_REMARK = 4
_MOST_PIECES = 1_000
_MOST_LINES = 500
# What this share of a file's lines do is its habit, and no accident.
_HABIT = 0.15
# Two lines that together are this much longer than the usual first cell are two records.
_TOO_LONG_FOR_ONE = 1.6
_WORD = re.compile(r"(?<!\S)[^\W\d_]{3,}")
_GOES_ON = re.compile(r"\s*(?:[-*•]|[a-z]+\b)")
_UNFINISHED = re.compile(r"(?i)(?:[,:;(/&-]|\b(?:an|and|by|for|in|of|on|or|the|to|versus|vs|with))\s*$")


@dataclass
class _Alignment:
    score: float
    columns: list[int]


@dataclass
class _Habits:
    """How the file writes its sound rows, which shows whether an unusual line is a row or part of one."""

    writes_empty_ends: bool
    has_lone_cells: bool
    opens_with_text: bool
    ends_with_codes: bool
    first_cell_length: float
    starts_mid_sentence: list[bool]
    shorter_widths: set[int]


def goes_on(text: str) -> bool:
    """Whether a line starts as the rest of a sentence or a list does."""
    return bool(_GOES_ON.match(text))


def repair_structure(lines: list[Row], headers: list[str], delimiter: str) -> list[Row]:
    """Every line that holds anything ends up in exactly one row."""
    width = len(headers)
    lines = [line for line in lines if line.filled or 1 < len(line.cells) < width]
    whole = [len(line.cells) == width for line in lines]
    odd = _whole_by_chance(lines, width, delimiter)
    if width == 1:
        return [Row(line.line, [" ".join(line.cells)], line.raw, line.problem, line.repairs) for line in lines]
    if all(whole) and not odd:
        return lines
    # Part of a broken record can have the right number of fields by chance, but seldom between two sound lines.
    sure = [True, *(is_whole and line.line not in odd for line, is_whole in zip(lines, whole, strict=True)), True]
    suspects = {line.line for line, after in pairwise(lines) if after.line in odd}
    if 2 * sum(whole) > len(lines):
        suspects |= {b.line for a, b in pairwise(lines) if len(a.cells) != width and _is_words(a.cells[-1])}
    sound = [line.cells for at, line in enumerate(lines) if all(sure[at : at + 3])]
    if len(sound) < _FEWEST_TO_LEARN_FROM:
        sound = [line.cells for at, line in enumerate(lines) if sure[at + 1] and line.line not in suspects]
    # Some programs leave out the empty cells that end a row, or add more, on every line.
    usual = sound or [(line.cells + [""] * width)[:width] for line in lines]
    lone = sum(len(line.cells) == 1 and not _runs_on(line, after) for line, after in pairwise(lines))
    habits = _Habits(
        writes_empty_ends=any(not cells[-1] for cells in sound),
        has_lone_cells=lone > max(2, _HABIT * len(lines)),
        opens_with_text=median(len(cells[0].split()) for cells in usual) > 2,
        ends_with_codes=_are_codes([cells[-1] for cells in sound], _MOST),
        starts_mid_sentence=[2 * sum(map(goes_on, column)) > len(usual) for column in zip(*usual, strict=True)],
        first_cell_length=median(len(cells[0]) for cells in usual),
        shorter_widths=_shorter_widths(lines, width),
    )
    repairer = _Repairer(ColumnShapes(usual, width), habits, odd, headers, delimiter)
    groups: list[list[Row]] = []
    for at, line in enumerate(lines):
        if groups and repairer.continues(groups[-1], line, lines[at + 1 : at + _MOST_LINES]):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [repairer.row(group) for group in groups]


def _whole_by_chance(lines: list[Row], width: int, delimiter: str) -> set[int]:
    """The few lines with enough fields for a row that do not start as one, in a file that quotes nothing."""
    whole = [line for line in lines if len(line.cells) >= width]
    if any(line.raw.count(delimiter) >= len(line.cells) or "\n" in line.raw for line in whole):
        return set()
    opens_with_codes = _are_codes([line.cells[0] for line in whole])
    odd = {line.line for line in whole if goes_on(line.cells[0]) or (opens_with_codes and _is_phrase(line.cells[0]))}
    return odd if 2 * len(odd) < len(whole) else set()


def _shorter_widths(lines: list[Row], width: int) -> set[int]:
    """A part of a report may lack the last columns. Damage does not leave a run of lines with one number of fields."""
    runs = groupby(len(line.cells) for line in lines)
    return {fields for fields, run in runs if 1 < fields < width and len(list(run)) >= _SHORTEST_RUN}


def _are_codes(cells: list[str], share: float = 0.5) -> bool:
    return sum(not _is_phrase(cell) for cell in cells) > share * len(cells)


def _is_phrase(cell: str) -> bool:
    return len(_WORD.findall(cell)) > 1 and not nct_ids_in(cell)


def _is_words(cell: str) -> bool:
    """On a line that is damaged already, two words of any length are text."""
    return _is_phrase(cell) or (" " in cell.strip() and cell.replace(" ", "").isalpha())


def _is_long(cell: str) -> bool:
    return len(cell.split()) > _WORDS_OF_A_REMARK


def _runs_on(line: Row, after: Row) -> bool:
    return bool(_UNFINISHED.search(line.cells[-1][-20:])) or goes_on(after.cells[0])


def _rejoined(lines: list[Row]) -> list[str]:
    pieces = list(lines[0].cells)
    for line in lines[1:]:
        pieces[-1:] = [pieces[-1] + "\n" + line.cells[0], *line.cells[1:]]
    return pieces


class _Repairer:
    def __init__(
        self, shapes: ColumnShapes, habits: _Habits, odd: set[int], headers: list[str], delimiter: str
    ) -> None:
        self._habits, self._odd = habits, odd
        self._shapes, self._headers, self._delimiter, self._width = shapes, headers, delimiter, len(headers)
        self._stray_cost = np.where(shapes.is_prose, _STRAY_IN_PROSE, _STRAY_ELSEWHERE)
        self._key_columns = 0 if habits.opens_with_text else min(4, int(np.argmax([*shapes.is_prose, True])))

    def continues(self, group: list[Row], line: Row, following: list[Row]) -> bool:
        """Whether `line` is the rest of the record in `group`. In doubt it is not: a merge would hide a record."""
        so_far = 1 + sum(len(part.cells) - 1 for part in group)
        if len(group) >= _MOST_LINES:
            return False
        if so_far > 1 and self._ends_further_on(group, so_far, [line, *following]):
            return True
        if self._stands_alone(so_far, group[-1], line):
            return False
        if self._opens_with_prose(group, so_far, line):
            return True
        if so_far == self._width == len(line.cells):
            return line.line in self._odd and self._fits_better_joined(group, line)
        if self._key_columns:
            fits = [self._shapes.as_value(cell)[at] for at, cell in enumerate(line.cells[: self._key_columns])]
            opening = max(fits[0], sum(fits))
            if opening >= _CLEARLY_AN_OPENING and len(line.cells) > 1 and line.cells[0].strip():
                return False
            if so_far < self._width and (opening < 0 or so_far + len(line.cells) - 1 == self._width):
                return True
        elif so_far < self._width:
            cannot_open = self._shapes.as_opening(line.cells[0])[0] < -_CLEARLY_AN_OPENING
            return cannot_open or self._completes(so_far, [line, *following]) or self._fits_better_joined(group, line)
        elif not goes_on(line.cells[0]) and (len(line.cells) >= self._width or self._completes(1, [line, *following])):
            return False
        if len(line.cells) == 1 and self._shapes.is_prose[-1] and self._key_columns:
            return bool(opening < _CLEARLY_AN_OPENING)
        return self._fits_better_joined(group, line)

    def row(self, group: list[Row]) -> Row:
        pieces, raw = _rejoined(group), "\n".join(line.raw for line in group)
        if len(pieces) == self._width and len(group) == 1:
            return group[0]
        row = Row(group[0].line, pieces, raw, repairs=[repair for line in group for repair in line.repairs])
        row.problem = " ".join(line.problem for line in group if line.problem)
        if len(pieces) > _MOST_PIECES:
            columns = [min(at, self._width - 1) for at in range(len(pieces))]
        else:
            columns = self._align(pieces).columns
        parts: list[list[str]] = [[] for _ in self._headers]
        for piece, column in zip(pieces, columns, strict=False):
            parts[column].append(piece)
        row.cells = [self._delimiter.join(part) for part in parts]
        for header, part, cell in zip(self._headers, parts, row.cells, strict=True):
            if len(part) > 1:
                row.repairs.append(Repair(header, "stray_delimiter", part[0], cell))
            if len(group) > 1 and "\n" in cell:
                row.repairs.append(Repair(header, "line_break", cell.partition("\n")[0], cell))
        if self._is_doubtful(row.cells, columns) or len(pieces) > _MOST_PIECES:
            fields = f"{len(pieces)} field{'s' * (len(pieces) != 1)}"
            row.send_to_review(
                f"Line {row.line} has {fields} where the header has {self._width}, and could not be repaired."
            )
        elif len(group) > 1 and len(group[0].cells) == 1 and not self._surely_broken(*group[:2]):
            row.send_to_review(f"Lines {row.line} and {group[1].line} are read as one row, but may be two.")
        elif not parts[-1]:
            row.repairs.append(Repair("", "short_row", raw, self._delimiter.join(row.cells)))
        return row

    def _stands_alone(self, so_far: int, previous: Row, line: Row) -> bool:
        """A row whose last cells were left out is short too, and the field counts then add up by chance."""
        if so_far == 1:
            too_long = len(previous.cells[0] + line.cells[0]) > _TOO_LONG_FOR_ONE * self._habits.first_cell_length
            return not self._surely_broken(previous, line) and (self._habits.has_lone_cells or too_long)
        if so_far == len(previous.cells) == self._width and len(line.cells) == 1 and not goes_on(line.cells[0]):
            fit = self._shapes.as_value(line.cells[0])
            return bool(fit[0] - fit[-1] > _CLEARLY_AN_OPENING and fit[0] == fit.max())
        if (self._key_columns and line.cells[0].strip()) or goes_on(line.cells[0]):
            return False
        if so_far + len(line.cells) - 1 > self._width:
            return False
        fits = [(at, self._shapes.as_value(cell)) for at, cell in enumerate(line.cells) if cell.strip()]
        return bool(sum(fit[at] - fit[so_far - 1 + at] for at, fit in fits) > _LINE_BREAK)

    def _opens_with_prose(self, group: list[Row], so_far: int, line: Row) -> bool:
        """Stray delimiters give a line any number of fields. A phrase where rows have a code still gives it away."""
        if line.line in self._odd and sum(map(self._mid_sentence, (_rejoined(group), line.cells))) >= self._width:
            return True
        is_damaged = len(group) > 1 or so_far != self._width or len(line.cells) != self._width
        if not (is_damaged and self._key_columns and _is_phrase(line.cells[0])):
            return False
        first, *rest = self._fits(line)
        is_a_remark = not _is_long(line.cells[0]) and sum(rest) >= _CLEARLY_AN_OPENING
        return first < _CLEARLY_AN_OPENING and not is_a_remark

    def _ends_further_on(self, group: list[Row], so_far: int, lines: list[Row]) -> bool:
        """Where rows end with a code, a record that stops at a phrase goes on to the line that has its code."""
        end = group[-1].cells[-1]
        stops_at_text = _is_phrase(end) or (len(group) > 1 and _is_words(end))
        if self._key_columns or not self._habits.ends_with_codes or not stops_at_text:
            return False
        for line in lines:
            so_far += len(line.cells) - 1
            if len(line.cells) > 1 and not _is_phrase(line.cells[-1]) and so_far >= self._width:
                may_be_whole = len(group) == 1 and line is lines[0] and not _is_long(end)
                is_a_row = may_be_whole or self._fits(line)[0] > _CLEARLY_AN_OPENING
                return len(line.cells) < self._width or not is_a_row
        return False

    def _fits(self, line: Row) -> list[float]:
        return [float(self._shapes.as_value(cell)[at]) for at, cell in enumerate(line.cells[: self._width])]

    def _mid_sentence(self, cells: list[str]) -> int:
        """How many cells start in mid-sentence where their columns' values do not."""
        usual = self._habits.starts_mid_sentence
        return sum(
            goes_on(cell) and " " in cell and not usual[min(at, self._width - 1)] for at, cell in enumerate(cells)
        )

    def _surely_broken(self, lone: Row, line: Row) -> bool:
        """A program that writes out a row's empty last cells never writes a row of one cell."""
        by_habit = self._habits.writes_empty_ends and not self._key_columns
        return by_habit or _runs_on(lone, line) or not line.cells[0].strip()

    def _is_doubtful(self, cells: list[str], columns: list[int]) -> bool:
        has_gap = len(set(columns)) <= columns[-1]
        lacks_a_usual_value = bool((self._shapes.empty_share[columns[-1] + 1 :] < 0.02).any())
        lacks_a_usual_value &= len(columns) not in self._habits.shorter_widths
        fits = [self._shapes.as_value(cell)[at] for at, cell in enumerate(cells) if not self._shapes.is_prose[at]]
        return has_gap or lacks_a_usual_value or sum(fit < _OUT_OF_PLACE for fit in fits) > 1

    def _completes(self, so_far: int, lines: list[Row]) -> bool:
        """Whether these lines bring a record to exactly the header's number of fields."""
        for line in lines:
            so_far += len(line.cells) - 1
            if so_far >= self._width:
                return so_far == self._width
        return False

    def _fits_better_joined(self, group: list[Row], line: Row) -> bool:
        before, joined = _rejoined(group), _rejoined([*group, line])
        if len(joined) > _MOST_PIECES:
            return False
        return self._align(joined).score - _LINE_BREAK > self._align(before).score + self._align(line.cells).score

    def _align(self, pieces: list[str]) -> _Alignment:
        """The likeliest column for each piece, by dynamic programming. Surplus empty pieces at the end get none."""
        count, width, shapes = len(pieces), self._width, self._shapes
        stray = np.array(
            [shapes.as_fragment(piece) + _SPACE_AFTER_DELIMITER * piece.startswith(" ") for piece in pieces]
        )
        strays_before = np.vstack([np.zeros(width), np.cumsum(stray - self._stray_cost, axis=0)])
        whole = np.array([shapes.as_value(piece) for piece in pieces])
        opening = np.array([shapes.as_opening(piece) for piece in pieces]) - strays_before[1:]
        # best[column, used]: the score of putting the first `used` pieces in the columns before `column`.
        best = np.full((width + 1, count + 1), -np.inf)
        came_from = np.zeros((width + 1, count + 1), int)
        best[0, 0] = 0
        used = np.arange(count + 1)
        for column in range(width):
            options = np.full((3, count + 1), -np.inf)
            starts = np.stack([used - 1, used, used])
            options[0, 1:] = best[column, :-1] + whole[:, column]
            options[1] = best[column] - _FIELD_MISSING
            opened = best[column, :-2] + opening[:-1, column]
            if count > width:
                peak = np.maximum.accumulate(opened)
                options[2, 2:] = peak + strays_before[2:, column]
                starts[2, 2:] = np.maximum.accumulate(np.where(opened == peak, used[:-2], 0))
            choice = options.argmax(0)
            best[column + 1], came_from[column + 1] = options[choice, used], starts[choice, used]
        filled = max((at + 1 for at, piece in enumerate(pieces) if piece.strip()), default=1)
        ends = range(min(count, max(filled, width)), count + 1)
        endings = [(best[width, end] - _ROW_PADDED * (end < count), width, end) for end in ends]
        if count < width:
            empties = np.log(shapes.empty_share[count:]).clip(-1).sum()
            endings.append((best[count, count] + empties - _ROW_CUT_SHORT, count, count))
        score, last, end = max(endings)
        columns: list[int] = []
        for column in range(last, 0, -1):
            start = came_from[column, end]
            columns[:0], end = [column - 1] * (end - start), start
        return _Alignment(float(score), columns)
