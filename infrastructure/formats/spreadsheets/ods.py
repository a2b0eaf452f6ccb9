"""The cells of an OpenDocument spreadsheet."""

from xml.etree.ElementTree import Element
from zipfile import ZipFile

from rollbook.domain import limits
from rollbook.domain.text import tidy
from rollbook.infrastructure.formats.spreadsheets.cells import (
    MOST_LINES,
    Broken,
    Date,
    Filler,
    Formula,
    Tab,
    at,
)
from rollbook.infrastructure.formats.spreadsheets.markup import attributes, elements, number

_CELLS = ("table-cell", "covered-table-cell")
_DEFAULT_STYLE = "default-cell-style-name"


def read_ods(package: ZipFile) -> list[Tab]:
    tabs: list[Tab] = []
    filler, hiding = Filler(), set()
    tab, row, column = Tab(), 1, 0
    cells: dict[int, tuple[str, Element]] = {}
    striking, column_styles = _struck_styles(package), list[str]()
    spans: list[tuple[int, int, int]] = []
    for element in elements(package, "content.xml", "style", *_CELLS):
        said = attributes(element)
        if element.tag in _CELLS:
            end = column + int(said.get("number-columns-repeated", 1))
            cell = _cell(element, said)
            if cell and element.tag == "covered-table-cell":
                tab.covered = row
            elif cell:
                last = min(end, max(column, limits.SPREADSHEET_COLUMNS) + 1)
                cells |= dict.fromkeys(range(column, last), (cell, element))
                if (height := int(said.get("number-rows-spanned", 1))) > 1:
                    spans.append((column, row, row + height - 1))
            column = end
        elif element.tag == "table-column":
            room = limits.SPREADSHEET_COLUMNS - len(column_styles)
            times = min(int(said.get("number-columns-repeated", 1)), room)
            column_styles += [said.get(_DEFAULT_STYLE, "")] * times
        elif element.tag == "table-row":
            times = int(said.get("number-rows-repeated", 1))
            hidden = said.get("visibility", "visible") != "visible"
            for place, (cell, source) in cells.items():
                default = said.get(_DEFAULT_STYLE) or at(column_styles, place)
                struck = not striking.isdisjoint(_styles(source, default))
                for copy in range(row, row + min(times, MOST_LINES + 1)):
                    filler.put(tab, copy, place, cell, struck=struck, hidden=hidden)
            row, column, cells = row + times, 0, {}
        elif element.tag == "table":
            tab.name = tidy(said.get("name", "")) or f"Sheet{len(tabs) + 1}"
            tab.hidden = said.get("style-name") in hiding
            filler.merge(tab, spans)
            tabs.append(tab)
            tab, row, spans, column_styles = Tab(), 1, [], []
        elif element.tag == "style" and any(
            attributes(one).get("display") == "false" for one in element
        ):
            hiding.add(said["name"])
    return tabs


def _struck_styles(package: ZipFile) -> set[str]:
    striking: set[str] = set()
    for part in filter(package.namelist().__contains__, ("styles.xml", "content.xml")):
        for element in elements(package, part, "style"):
            if element.tag == "table-row":
                break  # Every style comes before the rows.
            if element.tag == "style":
                said = {k: v for one in element.iter() for k, v in attributes(one).items()}
                line = said.get("text-line-through-style") or said.get("text-line-through-type")
                if line != "none" and (line or said.get("parent-style-name") in striking):
                    striking.add(said["name"])
    return striking


def _styles(cell: Element, default: str) -> list[str]:
    spans = [attributes(span).get("style-name", "") for span in cell.iterfind("p//span")]
    return [attributes(cell).get("style-name", default), *spans]


def _words(element: Element) -> str:
    if element.tag in ("s", "tab", "line-break"):
        return " "
    return (element.text or "") + "".join(_words(part) + (part.tail or "") for part in element)


def _cell(element: Element, said: dict[str, str]) -> str:
    # Only its own paragraphs: a comment on the cell has some too.
    paragraphs = element.findall("p")
    value, kind = tidy(" ".join(map(_words, paragraphs))), said.get("value-type")
    if kind == "error" or ("formula" in said and not kind and not paragraphs):
        return Broken(value or said.get("formula", "#N/A").removeprefix("of:"))
    if kind == "date":
        return Date(said["date-value"].replace("T", " ").removesuffix(" 00:00:00"))
    if kind == "time":
        return Date(value or said["time-value"])
    if kind == "boolean":
        value = said["boolean-value"].capitalize()
    elif "value" in said:
        value = number(said["value"])
    value = value or tidy(said.get("string-value", ""))
    return Formula(value) if "formula" in said else value
