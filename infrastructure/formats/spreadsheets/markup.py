"""Streams the XML in a workbook, by local names: Strict xlsx differs only in its namespaces."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def elements(package: ZipFile, part: str, *whole: str) -> Iterator[Element]:
    """Each element as it ends. One that is named in `whole` comes with all that is inside it."""
    parents: list[Element] = []
    inside = 0
    with package.open(part) as file:
        for event, element in iterparse(file, ("start", "end")):
            if event == "start":
                element.tag = _local(element.tag)
                parents.append(element)
                inside += element.tag in whole
                continue
            parents.pop()
            inside -= element.tag in whole
            if not inside:
                yield element
                if parents:
                    parents[-1].remove(element)


def attributes(element: Element) -> dict[str, str]:
    return {_local(name): value for name, value in element.items()}


def number(text: str) -> str:
    value = float(text)
    return str(int(value) if value.is_integer() else value)
