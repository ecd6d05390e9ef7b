"""Telling a list that was cut short from one that was trimmed, or only lacks its last line end."""

from collections.abc import Sequence

from linkage.errors import InputError
from linkage.readers.tables.rows import Row

_RARE = 0.15
_MOST_SHRINKAGE = 0.1
# People trim a short list by hand all the time.
_FEWEST_ROWS_LOST = 10


def may_be_cut_short(rows: int, rows_before: int) -> bool:
    return rows_before - rows > max(_FEWEST_ROWS_LOST, _MOST_SHRINKAGE * rows_before)


def refuse_cut_row(last_line: Row, rows: Sequence[Row], width: int, delimiter: str) -> None:
    """`last_line` is as it was split, and `rows` are repaired. What the file's other rows often do is no sign."""

    def is_rare(kind: str) -> bool:
        return sum(any(one.kind == kind for one in row.repairs) for row in rows[:-1]) < _RARE * len(rows)

    last, kinds = rows[-1], {repair.kind for repair in rows[-1].repairs}
    if not last.raw.endswith(last_line.raw):  # a footer follows it
        return
    fields = len(last_line.cells) if last.line == last_line.line else last.raw.count(delimiter) + 1
    is_short = fields < width and is_rare("short_row")
    follows_a_whole_row = len(last_line.cells) == 1 and "line_break" in kinds and is_rare("line_break")
    ends_in_a_quote = last.raw.count('"') % 2 and f'{delimiter}"' in delimiter + last.raw
    if is_short or follows_a_whole_row or ends_in_a_quote:
        raise InputError(
            f"The file ends in the middle of a row, at line {last_line.line:,}, so it seems to be cut short. "
            "Export it again. If that row is whole, press Enter after it and save the file."
        )
