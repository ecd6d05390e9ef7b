"""Tables with known rows, damaged as exports are, and a judge of how they were read."""

import csv
import io
import random
from collections import Counter
from dataclasses import dataclass

from linkage.readers.formats.delimited import read_delimited
from linkage.readers.records.columns import recognised
from linkage.readers.tables.table import make_table

DRUGS = ("Aspirin", "Metformin", "Warfarin", "Lithium", "Insulin", "Heparin")
DISEASES = ("Asthma", "Migraine", "Psoriasis", "Epilepsy", "Glaucoma", "Gout")
ITEMS = ("aged 18 years or over", "able to give consent", "no prior therapy", "adequate organ function", "not pregnant")
_FORMS = ("A Study of {} in {}", "{} Versus Placebo for Severe {}", "Low-dose {} after {}: a randomised trial")
TITLES = [form.format(drug, disease) for form in _FORMS for drug in DRUGS for disease in DISEASES]
DAMAGE = ("none", "stray quotes", "broken title", "broken criteria", "whole by chance", "asides", "quoted")
_OPTIONAL = ("NCT ID", "Status", "Sponsor", "Eligibility Criteria", "Enrollment")
_SECOND_HEADER = {"Study Number": "study_id", "Title": "official_title", "Enrollment": "(patients)"}


@dataclass
class Generated:
    damage: str
    text: str
    rows: dict[int, list[str]]  # by the line that each starts on
    asides: int


def generate(seed, titles=TITLES):
    chance = random.Random(seed)
    damage, delimiter = DAMAGE[seed % len(DAMAGE)], chance.choice("|\t;,")
    layout = _layout(chance, damage)
    titles = [title.replace(delimiter, "") for title in chance.sample(titles, chance.choice([3, 5, 8, 15, 30]))]
    rows = [_row(chance, number, title) for number, title in enumerate(titles, 1)]
    _damage(chance, damage, rows, layout, delimiter)
    cells = [[row[name] for name in layout] for row in rows]
    parts = [(_written(row, delimiter, damage == "quoted"), row) for row in cells]
    if damage == "asides" or chance.random() < 0.2:
        _furnish(chance, parts, layout, delimiter)
    starts, line = {}, 2
    for text, row in parts:
        starts |= {line: row} if row else {}
        line += text.count("\n") + 1
    text = "\n".join([delimiter.join(layout), *(text for text, _ in parts)])
    return Generated(damage, text, starts, len(parts) - len(rows))


def judge(table):
    """How each row came out: right, or wrong and then sent to review, listed as repaired, or passed in silence."""
    test = lambda cells: recognised(cells, {})  # noqa: E731
    read = make_table(read_delimited(table.text, test), test).rows
    starts, outcomes = [*table.rows, table.text.count("\n") + 2], Counter()
    for (line, cells), end in zip(table.rows.items(), starts[1:], strict=True):
        own = [row for row in read if line <= row.line < end]
        if not own or own[0].line != line:
            own += [row for row in read if row.line < line][-1:]
        if [row.cells for row in own] == [cells]:
            outcomes["right, in review" if own[0].problem else "right"] += 1
        elif any(row.problem for row in own):
            outcomes["wrong, in review"] += 1
        else:
            kinds = {repair.kind for row in own for repair in row.repairs} - {"set_aside"}
            outcomes["wrong, listed" if kinds else "wrong, silent"] += 1
    listed = sum(repair.kind == "set_aside" for row in read for repair in row.repairs)
    return outcomes + Counter({"asides missed or invented": abs(table.asides - listed)})


def _layout(chance, damage):
    rest = chance.sample(_OPTIONAL, chance.randint(1, 4))
    if damage in ("broken criteria", "whole by chance", "quoted") and "Eligibility Criteria" not in rest:
        rest.append("Eligibility Criteria")
    first, second = chance.sample(["Study Number", "Title"], 2)
    return [first, *chance.sample([second, *rest], len(rest) + 1)]


def _row(chance, number, title):
    return {
        "Study Number": f"S{number:03}",
        "Title": title,
        "NCT ID": chance.choice(["", *[f"NCT98{chance.randrange(10**6):06}"] * 3]),
        "Status": chance.choice(["Open", "Closed"]),
        "Sponsor": chance.choice(["Fenwick Pharma", "Eastmere University", ""]),
        "Eligibility Criteria": "Inclusion: " + ". ".join(chance.sample(ITEMS, 3)),
        "Enrollment": str(chance.randrange(10, 900)),
    }


def _damage(chance, damage, rows, layout, delimiter):
    if damage == "stray quotes":
        opens, closes = (rows[at] for at in sorted(chance.sample(range(len(rows)), 2)))
        opens["Title"] = '"' + opens["Title"]
        closes[chance.choice(["Title", "Title", chance.choice(layout)])] += '"'
    for row in chance.sample(rows, 1 + len(rows) // 10):
        if damage in ("broken title", "quoted"):
            words = row["Title"].split()
            at = chance.randrange(1, len(words))
            row["Title"] = " ".join(words[:at]) + "\n" + " ".join(words[at:])
        if damage in ("broken criteria", "quoted"):
            gaps = [chance.choice([delimiter, "\n", ". "]) for _ in range(4)]
            row["Eligibility Criteria"] = "Inclusion: " + "".join(chance.choice(ITEMS) + gap for gap in gaps) + ITEMS[0]
        if damage == "whole by chance":
            at = layout.index("Eligibility Criteria")
            first, second = (
                chance.choices(ITEMS, k=len(layout) - at),
                chance.choices(ITEMS, k=chance.choice([1, at + 1])),
            )
            row["Eligibility Criteria"] = f"Inclusion: {delimiter.join(first)}\n{delimiter.join(second)}"


def _written(cells, delimiter, is_quoted):
    if not is_quoted:
        return delimiter.join(cells)
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerow(cells)
    return text.getvalue().removesuffix("\n")


def _furnish(chance, parts, layout, delimiter):
    count = len(parts)
    if chance.random() < 0.4:
        parts.insert(chance.randint(1, count), (delimiter.join(layout), None))
    if chance.random() < 0.4:
        second = [_SECOND_HEADER.get(name, "") for name in layout]
        parts.insert(0, (delimiter.join(chance.choice([second, ["-----"] * len(layout)])), None))
    total = delimiter.join(["Total", *[""] * (len(layout) - 2), str(count)])
    endings = [total, f"({count} rows affected)", f"\n({count} rows)", "Exported on 3 March 2026", "Page 1 of 1"]
    parts += [(text, None) for text in chance.sample(endings, chance.randint(1, 2))]
