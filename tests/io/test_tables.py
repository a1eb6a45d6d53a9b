import csv
import datetime

import numpy as np
import openpyxl
import pytest

from venule.errors import UsageError
from venule.io.files import replacing
from venule.io.tables import read_table, write_csv

CLEAN = "image,um_per_px,id\nä.jpg,6.25,007\nb.jpg,,1E5\n"


def table_of(tmp_path, text, encoding="utf-8"):
    (tmp_path / "table.csv").write_bytes(text.encode(encoding))
    return read_table(tmp_path / "table.csv", ["image"], ["um_per_px"])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.replace(",", ";").replace("6.25", "6,25"), "utf-8"),
        (CLEAN.replace("6.25", '"6,25"'), "utf-8"),
        ("sep=;\n" + CLEAN.replace(",", ";"), "utf-8"),
        ("Study 1,,\n,,\n" + CLEAN + ",,\n\n", "utf-8"),
        (CLEAN.replace("\n", ",,\n"), "utf-8"),
        (CLEAN.replace(",", " , "), "utf-8"),
        (CLEAN.replace("image,um_per_px", "Image,µm/px"), "utf-8"),
        (CLEAN.replace("6.25", "\uff16\uff0e\uff12\uff15"), "utf-8"),
        (CLEAN.replace("007", '="007"'), "utf-8"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    table = table_of(tmp_path, text, encoding)
    assert table.columns == ("image", "um_per_px", "id")
    read = [(row["image"], table.number(row, "um_per_px"), row["id"]) for row in table.rows]
    assert read == [("ä.jpg", 6.25, "007"), ("b.jpg", None, "1E5")]


@pytest.mark.parametrize(
    ("delimiter", "cells", "numbers"),
    [
        (",", ["1.234", "NA", "−2e3", "+.5"], [1.234, None, -2000, 0.5]),
        (";", ["1,234"], [1.234]),
        (";", ["1.234", "2,5"], [1234, 2.5]),
        (";", ["1.234", "2.5"], [1.234, 2.5]),
        (";", ["1.234,5", "1 234,5", "1'234.5", "0.006"], [1234.5, 1234.5, 1234.5, 0.006]),
    ],
)
def test_numbers_in_any_locale(tmp_path, delimiter, cells, numbers):
    table = table_of(
        tmp_path, f"image{delimiter}x\n" + "".join(f"a{delimiter}{c}\n" for c in cells)
    )
    assert [table.number(row, "x") for row in table.rows] == numbers


def test_an_ambiguous_number_is_named_unless_its_range_decides(tmp_path):
    table = table_of(tmp_path, "image;x\na;24.125\n")
    assert table.number(table.rows[0], "x", within=(14, 40)) == 24.125
    with pytest.raises(UsageError, match=r"line 2: x is '24\.125', which may be 24\.125 or 24125"):
        table.number(table.rows[0], "x")


@pytest.mark.parametrize("cell", ["06.Feb", "6,2,5", "inf", "six", "1_000"])
def test_what_is_no_number_is_named(tmp_path, cell):
    table = table_of(tmp_path, f"image;x\n\na;{cell}\n")
    with pytest.raises(UsageError, match=f"line 3: x is '{cell}'"):
        table.number(table.rows[0], "x")


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        ("", "utf-8", "is empty"),
        ("file,x\na,1\n", "utf-8", "no column 'image'. It has: file, x"),
        ("image,Image\na,b\n", "utf-8", "two columns named 'image'"),
        ("image,x\na,6,25\n", "utf-8", "line 2: 3 cells"),
        ('image,x\na,"open\nb,2\n', "utf-8", "quote"),
        (CLEAN, "cp1252", "line 2: the encoding is ambiguous.*CSV UTF-8"),
        ("PK\x03\x04", "utf-8", "workbook"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(tmp_path, text, encoding, message):
    with pytest.raises(UsageError, match=message):
        table_of(tmp_path, text, encoding)


def test_formulas_are_written_as_text_and_numbers_as_numbers(tmp_path):
    cells = ["=1+1.jpg", "+a", "-2+3", "@a", "\t=a", "-1.25", -1.25, None]
    write_csv(tmp_path / "out.csv", ["=x", "y"], ({"=x": cell} for cell in cells))
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        written = [row[0] for row in csv.reader(file)]
    assert written == ["'=x", "'=1+1.jpg", "'+a", "'-2+3", "'@a", "'\t=a", "-1.25", "-1.25", ""]


def test_reading_undoes_writing(tmp_path):
    random = np.random.default_rng(0)
    names = ["".join(random.choice(list("'=+-@1a,;\"\n é"), 4)) + ".jpg" for _ in range(500)]
    names = [name.strip() for name in names]
    write_csv(tmp_path / "out.csv", ["image"], ({"image": name} for name in names))
    assert [row["image"] for row in read_table(tmp_path / "out.csv", ["image"]).rows] == names


def test_a_write_that_breaks_off_leaves_the_old_file(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "file") as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_workbook_reads_as_its_user_sees_it(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes on the study"])
    sheet = workbook.create_sheet("Eyes")
    sheet.append(["Study 1"])
    sheet.append(["Image", "µm/px", "id", "code", "date", "share", "smoker"])
    sheet.append(["a.jpg", 6.125, 7, 12, datetime.date(2024, 2, 1), 0.07, True])
    sheet.append([1001, 0.1 + 0.2, None, 1.1])
    sheet.merge_cells("C3:C4")
    for cell, shown in {"B3": "0.0", "C3": "000", "D3": '"P"000', "D4": "0.00", "F3": "0%"}.items():
        sheet[cell].number_format = shown
    workbook.save(tmp_path / "table.xlsx")
    table = read_table(tmp_path / "table.xlsx", ["image"], ["um_per_px"])
    assert [list(row.values()) for row in table.rows] == [
        ["a.jpg", "6.125", "007", "P012", "2024-02-01", "7%", "TRUE"],
        ["1001", "0.3", "007", "1.10", "", "", ""],
    ]
    assert (table.number(table.rows[0], "um_per_px"), table.rows[0].line) == (6.125, 3)
    workbook.copy_worksheet(sheet)
    workbook.save(tmp_path / "table.xlsx")
    with pytest.raises(UsageError, match="'Eyes' or 'Eyes Copy'"):
        read_table(tmp_path / "table.xlsx", ["image"])
