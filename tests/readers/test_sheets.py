"""What a workbook shows is what is read, in each format."""

from datetime import date

import odfdo
import openpyxl
import pytest
import xlwt

from linkage.errors import InputError
from linkage.readers.lists import ReadOptions, read_list
from tests.helpers import HIP, VERITY
from tests.readers.generated_tables import TITLES

HEADER = ["ID", "Title", "Department", "Start date", "Page"]
PAGE = f"https://clinicaltrials.gov/study/{VERITY}"


def as_xlsx(path):
    book = openpyxl.Workbook()
    for row in (HEADER, [41, TITLES[0], "Urology", date(2020, 4, 1), "View"], [42, TITLES[1]]):
        book.active.append(row)
    book.active.merge_cells("C2:C4")
    book.active["A2"].number_format, book.active["E2"].hyperlink = "0000", PAGE
    book.save(path)


def as_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Trials")
    cells = {(1, 1): TITLES[0], (2, 0): 42, (2, 1): TITLES[1], (1, 4): PAGE} | {
        (0, at): h for at, h in enumerate(HEADER)
    }
    for place, value in cells.items():
        sheet.write(*place, value)
    sheet.write(1, 0, 41, xlwt.easyxf(num_format_str="0000"))
    sheet.write(1, 3, date(2020, 4, 1), xlwt.easyxf(num_format_str="dd/mm/yyyy"))
    sheet.write_merge(1, 3, 2, 2, "Urology")
    book.save(path)


def as_ods(path):
    document, table = odfdo.Document("spreadsheet"), odfdo.Table("Trials")
    table.set_values([HEADER, ["", TITLES[0], "Urology", date(2020, 4, 1)], [42, TITLES[1]]])
    table.set_cell("A2", odfdo.Cell(41, text="0041"))
    table.set_cell("E2", odfdo.Cell("View", formula=f'of:=HYPERLINK("{PAGE}";"View")'))
    (linked := odfdo.Cell()).append(paragraph := odfdo.Paragraph())
    paragraph.append(odfdo.Link("https://example.org/", text="Urology"))
    table.set_cell("C2", linked)
    table.set_span("C2:C4")
    table.append_row(odfdo.Row(repeated=1_000_000))
    document.body.clear()
    document.body.append(table)
    document.save(path)


@pytest.mark.parametrize("save", [as_xlsx, as_xls, as_ods])
def test_merged_cells_links_zeros_and_dates(tmp_path, save):
    save(path := tmp_path / f"list.{save.__name__[3:]}")
    found = [(r.record_id, r.department, r.document.start_date, r.nct_cell[-11:]) for r in read_list(path).records]
    assert found == [("0041", "Urology", date(2020, 4, 1), VERITY), ("42", "Urology", None, "")]


def saved(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_link_made_by_a_formula_counts_unless_it_is_another_trials(tmp_path):
    row = [TITLES[0], f'=HYPERLINK("{PAGE}","View")', f'=HYPERLINK("https://clinicaltrials.gov/study/{HIP}","View")']
    (record,) = read_list(saved(tmp_path / "list.xlsx", Trials=[["Title", "NCT ID", "Parent study"], row])).records
    assert record.nct_cell == VERITY


def test_rows_that_go_on_to_a_second_sheet_are_not_dropped(tmp_path):
    rows = [[f"S{100 + at}", title, "Urology"] for at, title in enumerate(TITLES[:20])]
    path = saved(tmp_path / "list.xlsx", First=[HEADER[:3], *rows[:14]], Second=rows[14:])
    with pytest.raises(InputError, match="seem to go on in 'Second'"):
        read_list(path)
    assert len(read_list(path, ReadOptions(sheet="First")).records) == 14
    others = {"Codes": [["U", "Urology"], ["N", "Neurology"]], "Notes": [["Ask the trials office before editing."]]}
    assert len(read_list(saved(path, First=[HEADER[:3], *rows], **others)).records) == 20
