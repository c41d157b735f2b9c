"""Spreadsheets and their CSV files, as people keep them: a header somewhere near the top, and rows below it."""

import csv
import datetime as dt
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any

from django.utils.translation import gettext as _

from diary.limits import Refused

# The names of each field's column. A later group counts only where no earlier one is there.
HEADERS = {
    "prompt": (("prompt", "prompts", "プロンプト"), ("内容", "本文")),
    "date": (("date", "日付"), ("日時", "年月日", "日付け")),
    "title": (("title", "タイトル"), ("題名",)),
    "tags": (("tags", "tag", "タグ"),),
}
DELIMITERS = ",\t;|"
NO_DELIMITER = "\x1f"
HEADER_WITHIN = 30  # Rows that are not empty.
UNPACKED_BYTES = 500_000_000
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')

Cells = tuple[int, Sequence[str]]
Named = Mapping[str, str]  # The columns that options name, by field.


@dataclass(frozen=True)
class Row:
    """A prompt as the file has it, or why the line is not one."""

    line: int
    prompt: str = ""
    date: str = ""
    title: str = ""
    tags: str = ""
    fault: str = ""


def at_line(line: int, message: object) -> str:
    return _("Line %(line)s: %(message)s") % {"line": line, "message": message}


def _spelling(header: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", header[:200]).casefold())) or header.strip()


def _candidates(cells: Sequence[str], named: Named) -> dict[str, list[int]]:
    names = [_spelling(cell) for cell in cells]
    taken = {_spelling(name) for name in named.values()}
    found = {}
    for field, usual in HEADERS.items():
        groups = [{_spelling(named[field])}] if field in named else [set(group) - taken for group in usual]
        places = ([place for place, name in enumerate(names) if name in group] for group in groups)
        if first := next(filter(None, places), None):
            found[field] = first
    return found


def columns(cells: Sequence[str], named: Named) -> dict[str, int]:
    """Where each field is in a header."""
    found = _candidates(cells, named)
    for field, places in found.items():
        if len(places) > 1:
            message = _("More than one column could be the %(field)s: %(names)s. Name one with --%(field)s-column.")
            raise Refused(message % {"field": field, "names": ", ".join(cells[place] for place in places)})
    return {field: places[0] for field, places in found.items()}


@dataclass(frozen=True)
class Header:
    line: int
    cells: Sequence[str]
    known: int  # How many of its columns are ours.

    @property
    def likeness(self) -> tuple[int, int, int]:
        """A title above the header may be the word "Prompts" too."""
        return self.known, sum(bool(cell.strip()) for cell in self.cells), len(self.cells)


def _filled(rows: Iterable[Cells]) -> Iterator[Cells]:
    return (row for row in rows if any(cell.strip() for cell in row[1]))


def _find_header(rows: Iterable[Cells], named: Named) -> Header | None:
    top = ((line, cells, _candidates(cells, named)) for line, cells in islice(_filled(rows), HEADER_WITHIN))
    headers = (Header(line, cells, len(found)) for line, cells, found in top if "prompt" in found)
    return max(headers, key=lambda header: header.likeness, default=None)


def no_column(field: str, named: Named, seen: Iterable[str]) -> Refused:
    message = _("There is no column named %(name)s. Found: %(seen)s. Name the right one with --%(field)s-column NAME.")
    names = ", ".join(cell.strip()[:40] for cell in islice(filter(str.strip, seen), 12)) or "-"
    return Refused(message % {"name": named.get(field, field), "seen": names, "field": field})


def _no_header(rows: Iterable[Cells], named: Named) -> Refused:
    top = (cells for _line, cells in islice(_filled(rows), 5))
    return no_column("prompt", named, max(top, key=lambda cells: sum(map(bool, cells)), default=()))


def _below(header: Header, rows: Iterable[Cells], named: Named) -> Iterator[Row]:
    places = columns(header.cells, named)
    for field in named.keys() - places.keys():
        raise no_column(field, named, header.cells)
    for line, cells in rows:
        if line <= header.line or (len(cells) > 1 and cells == header.cells):  # Files get joined end to end.
            continue
        if any(cell.strip() for cell in cells[len(header.cells) :]):
            yield Row(
                line, fault=_("It has more cells than the header. Put a text that holds the separator in quotes.")
            )
        else:
            yield Row(line, **{field: cells[place] for field, place in places.items() if place < len(cells)})


def _split(lines: Iterable[str], delimiter: str, *, strict: bool) -> Iterator[Cells]:
    reader, start = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict), 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error:
        if strict:
            message = _(
                'A quotation mark is not closed where its cell ends, or the cell is far too long. Write " as "".'
            )
            raise Refused(at_line(start, message)) from None


def delimited_header(top: Sequence[str], named: Named) -> tuple[Header, str] | None:
    """The separator is the one that makes a header of some line."""
    found = [(header, mark) for mark in DELIMITERS if (header := _find_header(_split(top, mark, strict=False), named))]
    return max(found, key=lambda pair: pair[0].likeness, default=None)


def delimited(top: Sequence[str], lines: Iterable[str], named: Named) -> Iterator[Row]:
    if not (found := delimited_header(top, named)):
        mark = max(DELIMITERS, key="".join(top[:5]).count)
        hint = _("If the file has no header and is a prompt a line, add --format text.")
        raise Refused(f"{_no_header(_split(top, mark, strict=False), named)} {hint}")
    header, mark = found
    # The lines above the header need not be well formed, and in a lone column a comma is only a comma.
    below = (text if line >= header.line else "\n" for line, text in enumerate(lines, 1))
    return _below(header, _split(below, mark if len(header.cells) > 1 else NO_DELIMITER, strict=True), named)


def workbook(opener: Callable[[], IO[bytes]], named: Named, sheet_name: str | None) -> Iterator[Row]:
    import openpyxl

    try:
        with opener() as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles and extensions that we do not read.
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > UNPACKED_BYTES:
                raise Refused(_("The workbook unpacks to more than the limit of 500 MB. Save the sheet as CSV."))
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            sheet, header = _choose_sheet(book.worksheets, named, sheet_name)
            rows = _unmerged(sheet, columns(header.cells, named)["prompt"])
            yield from _below(header, ((line, cells[: len(header.cells)]) for line, cells in rows), named)
    except Refused:
        raise
    except Exception as error:  # openpyxl lets each of its parsers' own errors through.
        raise Refused(_("This is not an xlsx workbook, or it is damaged. Save it again as xlsx or CSV.")) from error


def _choose_sheet(sheets: Sequence[Any], named: Named, name: str | None) -> tuple[Any, Header]:
    wanted = [sheet for sheet in sheets if (sheet.title == name if name else sheet.sheet_state == "visible")]
    found = [(sheet, header) for sheet in wanted if (header := _find_header(_cells(sheet), named))]
    if wanted and not found:
        raise _no_header(_cells(wanted[0]), named)
    if len(found) != 1:
        titles = ", ".join(sheet.title for sheet in [sheet for sheet, _header in found] or sheets)
        raise Refused(_("Name one of these sheets with --sheet: %(sheets)s") % {"sheets": titles})
    return found[0]


def _cells(sheet: Any) -> Iterator[Cells]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # Some programs state them wrongly, which would cut rows off.
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        yield line, [unescape(value) if isinstance(value, str) else as_text(value) for value in values]


def _unmerged(sheet: Any, prompt_place: int) -> Iterator[Cells]:
    """A date that is merged over several prompts is stored with the first alone, and belongs to them all."""
    last_lines, running = _merged_down(sheet), dict[int, tuple[int, str]]()
    for line, cells in _cells(sheet):
        running |= {
            place: (last_lines[line, place], cell) for place, cell in enumerate(cells) if (line, place) in last_lines
        }
        if prompt_place < len(cells) and cells[prompt_place].strip():
            shared = {place: cell for place, (last, cell) in running.items() if line <= last}
            filled = dict(enumerate(cells)) | shared
            cells = [filled.get(place, "") for place in range(max(filled) + 1)]
        yield line, cells


def _merged_down(sheet: Any) -> dict[tuple[int, int], int]:
    """The last line of each merged range, by its first cell. openpyxl tells only of a sheet that it holds whole."""
    from openpyxl.utils import column_index_from_string

    found, tail = {}, b""
    with sheet._get_source() as xml:
        while block := xml.read(1 << 16):
            for column, first, last in _MERGED.findall(text := tail + block):
                found[int(first), column_index_from_string(column.decode()) - 1] = int(last)
            tail = text[-100:]
    return found


def as_text(value: object) -> str:
    if isinstance(value, dt.datetime) and value.time() == dt.time():
        value = value.date()
    return "" if value is None else str(value)
