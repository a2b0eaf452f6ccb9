"""The cells of an xlsx file, Transitional or Strict."""

import posixpath
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel
from openpyxl.utils.escape import unescape

from rollbook.domain.text import tidy
from rollbook.infrastructure.formats.spreadsheets.cells import Broken, Date, Filler, Formula, Tab
from rollbook.infrastructure.formats.spreadsheets.markup import attributes, elements, number

_EAST_ASIAN_DATES = dict.fromkeys((*range(27, 37), *range(50, 59)), "yyyy-mm-dd")
_SPAN = re.compile(r"(\D+\d+):(\D+\d+)")


def read_xlsx(package: ZipFile) -> list[Tab]:
    return list(_Workbook(package).tabs())


def _links(package: ZipFile, part: str) -> Iterator[tuple[str, str, str]]:
    """The id, kind and path of each part that this one points at."""
    folder, name = posixpath.split(part)
    for link in elements(package, posixpath.join(folder, "_rels", f"{name}.rels")):
        if link.tag == "Relationship":
            path = posixpath.normpath(posixpath.join(folder, link.attrib["Target"]))
            yield link.attrib["Id"], posixpath.basename(link.attrib["Type"]), path.lstrip("/")


def _text(string: Element) -> str:
    # Not every <t>, since those of a phonetic guide are no part of the text.
    runs = [*string.iterfind("t"), *string.iterfind("r/t")]
    return tidy(unescape("".join(run.text or "" for run in runs)))


def _strikes(element: Element) -> bool:
    return any(one.get("val") not in ("0", "false") for one in element.iter("strike"))


def _styles(package: ZipFile, part: str) -> tuple[set[int], set[int]]:
    """Those that show a date, and those that strike text through."""
    formats, striking, styles = _EAST_ASIAN_DATES | dict(BUILTIN_FORMATS), set(), []
    for group in elements(package, part, "numFmts", "fonts", "cellXfs"):
        if group.tag == "numFmts":
            formats |= {int(one.attrib["numFmtId"]): one.attrib["formatCode"] for one in group}
        elif group.tag == "fonts":
            striking = {key for key, font in enumerate(group) if _strikes(font)}
        elif group.tag == "cellXfs":
            styles = [(int(one.get("numFmtId", 0)), int(one.get("fontId", 0))) for one in group]
    dates = {key for key, code in formats.items() if is_date_format(code)}
    return (
        {style for style, (shown_as, _) in enumerate(styles) if shown_as in dates},
        {style for style, (_, font) in enumerate(styles) if font in striking},
    )


class _Workbook:
    def __init__(self, package: ZipFile) -> None:
        self._package, self._filler, self._epoch = package, Filler(), WINDOWS_EPOCH
        self._main = {kind: path for _, kind, path in _links(package, "")}["officeDocument"]
        self._parts: dict[str, str] = {}
        self._strings: list[tuple[str, bool]] = []
        self._struck: set[int] = set()
        self._dates: set[int] = set()
        for key, kind, path in _links(package, self._main):
            if kind == "worksheet":
                self._parts[key] = path
            elif kind == "sharedStrings":
                strings = (one for one in elements(package, path, "si") if one.tag == "si")
                self._strings = [(_text(one), _strikes(one)) for one in strings]
            elif kind == "styles":
                self._dates, self._struck = _styles(package, path)

    def tabs(self) -> Iterator[Tab]:
        for element in elements(self._package, self._main):
            said = attributes(element)
            if said.get("date1904") in ("1", "true"):
                self._epoch = MAC_EPOCH
            if element.tag == "sheet" and (part := self._parts.pop(said.get("id", ""), None)):
                tab = Tab(tidy(unescape(said["name"])), said.get("state", "visible") != "visible")
                self._fill(tab, part)
                yield tab

    def _fill(self, tab: Tab, part: str) -> None:
        row, column, spans = 0, 0, []
        cells: dict[int, tuple[str, bool]] = {}
        for element in elements(self._package, part, "c"):
            if element.tag == "c":
                column = coordinate_to_tuple(ref)[1] if (ref := element.get("r")) else column + 1
                if cell := self._cell(element):
                    cells[column - 1] = cell, self._is_struck(element)
            elif element.tag == "row":
                row = int(element.get("r", row + 1))
                hidden = element.get("hidden") in ("1", "true")
                for place, (cell, struck) in cells.items():
                    self._filler.put(tab, row, place, cell, struck=struck, hidden=hidden)
                column, cells = 0, {}
            elif element.tag == "mergeCell" and (span := _SPAN.fullmatch(element.attrib["ref"])):
                (top, left), (bottom, _) = map(coordinate_to_tuple, span.groups())
                spans.append((left - 1, top, bottom))
        self._filler.merge(tab, spans)

    def _is_struck(self, cell: Element) -> bool:
        shared = cell.findtext("v") if cell.get("t") == "s" else None
        in_part = self._strings[int(shared)][1] if shared else _strikes(cell)
        return in_part or int(cell.get("s") or 0) in self._struck

    def _cell(self, cell: Element) -> str:
        kind, value, formula = cell.get("t", "n"), cell.findtext("v"), cell.findtext("f")
        if (inline := cell.find("is")) is not None:
            value = _text(inline)
        elif not value:
            # A formula may rightly come to an empty text.
            saved = formula is None or (kind == "str" and value is not None)
            return "" if saved else Broken(f"={formula}")
        elif kind == "e":
            return Broken(value)
        elif kind == "d":
            return Date(value.replace("T", " ").removesuffix("Z").removesuffix(" 00:00:00"))
        elif kind == "s":
            value = self._strings[int(value)][0]
        elif kind == "b":
            value = str(value in ("1", "true"))
        elif kind != "n":
            value = tidy(unescape(value))
        elif int(cell.get("s") or 0) in self._dates:
            return self._date(value)
        else:
            value = number(value)
        return value if formula is None else Formula(value)

    def _date(self, serial: str) -> str:
        try:
            return Date(str(from_excel(float(serial), self._epoch)).removesuffix(" 00:00:00"))
        except (OverflowError, ValueError):
            return Broken("#VALUE!")
