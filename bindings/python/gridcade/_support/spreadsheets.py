"""CSV files as spreadsheets and pandas save them, and cells that a spreadsheet takes as text."""

import csv
import dataclasses
import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from gridcade import _native

_FORMULA_STARTS = tuple("=+-@\t\r")
_DELIMITERS = ",;\t"
_MOST_TITLE_LINES = 20
# Spaces and apostrophes only ever group digits.
_PLAIN_NUMBER = str.maketrans("\u2212", "-", " '\u00a0\u202f\u2019")
# Each decimal mark has a pattern. The other mark may group digits, unless there is an exponent.
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(nan|inf|\d*([{mark}]\d*)?(e[+-]?\d+)?"
        rf"|[1-9]\d{{0,2}}([{other}]\d\d\d?)*[{other}]\d{{3}}([{mark}]\d*)?)"
    )
    for mark, other in (".,", ",.")
}
# Nearly every number in a large file has this form, which is quick to read.
_SIMPLE_NUMBER = {mark: re.compile(rf"-?\d+([{mark}]\d+)?") for mark in ".,"}


def as_cell(text: str) -> str:
    """A spreadsheet takes text that starts with a sign for a formula, but not after a quote."""
    return "'" + text if text.startswith(_FORMULA_STARTS) else text


def _from_cell(text: str) -> str:
    return text[1:] if text[:1] == "'" and text[1:].startswith(_FORMULA_STARTS) else text.strip()


@dataclasses.dataclass(slots=True)
class Line:
    number: int
    cells: dict[str, str]


class Sheet:
    """The table under the first line that names all the ``needed`` columns, in any case.

    If ``optional`` is given, no column outside these two lists is read. The columns that are read
    hold numbers with one decimal mark, except those in ``words``. Iterating reads a line at a time.
    """

    def __init__(
        self,
        file: Path,
        needed: Sequence[str],
        optional: Sequence[str] | None = None,
        words: Sequence[str] = (),
    ) -> None:
        self._file, self._needed, self._words = file, needed, words
        known = {*needed, *(optional or ())}
        self._delimiter, self._header_line, names = self._find_header()
        self.header = [name.lower() if name.lower() in known else name for name in names]
        for name in known:
            if self.header.count(name) > 1:
                raise _native.BadFile(f"{file} has two columns called {name}")
        self._places = [
            (name, place)
            for place, name in enumerate(self.header)
            if name in known or (name and optional is None)
        ]

    def _text(self) -> Iterator[str]:
        try:
            with self._file.open(encoding="utf-8-sig", newline="") as text:
                yield from text
        except UnicodeDecodeError:
            raise _native.BadFile(f"{self._file} is not UTF-8 text; save it as CSV UTF-8") from None

    def _find_header(self) -> tuple[str, int, list[str]]:
        top = list(itertools.islice(self._text(), _MOST_TITLE_LINES))
        for delimiter in _DELIMITERS:
            rows = csv.reader(top, delimiter=delimiter, skipinitialspace=True)
            with suppress(csv.Error):
                for names in ([*map(_from_cell, cells)] for cells in rows):
                    if set(self._needed) <= {name.lower() for name in names}:
                        return delimiter, rows.line_num, names
        if not "".join(top).strip():
            raise _native.BadFile(f"{self._file} is empty")
        columns = ", ".join(self._needed)
        raise _native.BadFile(f"{self._file} has no header with the columns {columns}")

    def __iter__(self) -> Iterator[Line]:
        body = itertools.islice(self._text(), self._header_line, None)
        # Unless the reader is strict, a quote that is never closed hides all the lines after it.
        rows = csv.reader(body, delimiter=self._delimiter, skipinitialspace=True, strict=True)
        number, width, last = self._header_line + 1, len(self.header), self._needed[-1]
        try:
            for row in rows:
                size = len(row)
                cells = {name: _from_cell(row[i]) for name, i in self._places if i < size}
                if size > width and "".join(row[width:]).strip():
                    cause = "it has more cells than the header; quote any that has a comma"
                    raise self.error(number, cause)
                # Files that were joined together repeat the header.
                is_header = cells.get(last, "").lower() == last and all(
                    text.lower().endswith(name.lower()) for name, text in cells.items()
                )
                if any(cells.values()) and not is_header:
                    yield Line(number, cells)
                number = self._header_line + rows.line_num + 1
        except csv.Error as error:
            raise self.error(number, f"it is not valid CSV ({error}); check its quotes") from None

    def error(self, line_number: int, cause: str) -> _native.BadFile:
        return _native.BadFile(f"{self._file}, line {line_number}: {cause}")

    def wrong(self, line: Line, column: str, advice: str) -> _native.BadFile:
        return self.error(line.number, f"{column} is {line.cells.get(column, '')!r}{advice}")

    def count(self, line: Line, column: str) -> int:
        number = self.number(line, column, is_count=True)
        if not (0 <= number < 2**64 and number % 1 == 0):
            raise self.wrong(line, column, "; it must be a whole number")
        return int(number)

    def number(self, line: Line, column: str, is_count: bool = False) -> float:
        if (text := line.cells.get(column, "")).isdecimal():
            return float(text)
        mark, shown_in = self._decimal_mark
        is_sure = shown_in is not None or (mark in text) != is_count
        if is_sure and _SIMPLE_NUMBER[mark].fullmatch(text):
            return float(text.replace(mark, "."))
        readings = readings_of(text)
        if not readings:
            raise self.wrong(line, column, "; it must be a number")
        if mark not in readings:
            raise self.wrong(line, column, f", but the decimal mark is {mark!r} in line {shown_in}")
        if not is_sure and len(values := sorted({f"{v:.15g}" for v in readings.values()})) > 1:
            advice = "save the numbers without separators of thousands, or with other decimals"
            raise self.wrong(line, column, f", which may be {' or '.join(values)}; {advice}")
        return readings[mark]

    @functools.cached_property
    def _decimal_mark(self) -> tuple[str, int | None]:
        """The first number that has only one reading shows the mark, and this gives its line.

        Without one, the mark is the usual one beside the delimiter. That is then trusted only as a
        decimal mark in a measurement, and the other mark only as a separator in a count.
        """
        for line in self:
            for name, text in line.cells.items():
                is_telling = name not in self._words and ("." in text or "," in text)
                if is_telling and len(readings := readings_of(text)) == 1:
                    return next(iter(readings)), line.number
        return "," if self._delimiter == ";" else ".", None


def readings_of(text: str) -> dict[str, float]:
    """Its value by each decimal mark with which it is a number."""
    text, readings = text.translate(_PLAIN_NUMBER).lower(), {}
    for mark, other in (".,", ",."):
        if _NUMBER[mark].fullmatch(text):
            with suppress(ValueError):
                readings[mark] = float(text.replace(other, "").replace(mark, "."))
    return readings
