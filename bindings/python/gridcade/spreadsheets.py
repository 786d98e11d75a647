"""CSV files as spreadsheets and pandas save them, and cells that a spreadsheet takes as text."""

import csv
import dataclasses
import functools
import io
import re
from collections.abc import Sequence
from pathlib import Path

from gridcade import _native

_FORMULA_STARTS = tuple("=+-@\t\r")
_DELIMITERS = ",;\t"
_MOST_TITLE_LINES = 20
# Spaces and apostrophes only ever group digits.
_PLAIN_NUMBER = str.maketrans("\u2212", "-", " '\u00a0\u202f\u2019")
# By its decimal mark, a number whose digits the other mark may group.
_NUMBER = {
    mark: re.compile(rf"[+-]?(\d*|[1-9]\d{{0,2}}([{other}]\d\d\d?)*[{other}]\d{{3}})([{mark}]\d*)?")
    for mark, other in (".,", ",.")
}


def as_cell(text: str) -> str:
    """A spreadsheet takes text that starts with a sign for a formula, but not after a quote."""
    return "'" + text if text.startswith(_FORMULA_STARTS) else text


def _from_cell(text: str) -> str:
    is_guarded = text.startswith("'") and text[1:].startswith(_FORMULA_STARTS)
    return text[1:] if is_guarded else text.strip()


@dataclasses.dataclass(frozen=True)
class Line:
    number: int
    cells: dict[str, str]


class Sheet:
    """The table under the first line that names all the ``needed`` columns, in any case."""

    def __init__(self, file: Path, needed: Sequence[str], optional: Sequence[str] = ()) -> None:
        self._file, self._known = file, {*needed, *optional}
        self.lines: list[Line] = []
        try:
            self._read(file.read_text("utf-8-sig"), needed)
        except UnicodeDecodeError:
            raise _native.BadFile(f"{file} is not UTF-8 text; save it as CSV UTF-8") from None
        except csv.Error as error:
            raise _native.BadFile(f"{file} is not a CSV file: {error}") from None

    def _read(self, text: str, needed: Sequence[str]) -> None:
        for self._delimiter in _DELIMITERS:
            rows = csv.reader(io.StringIO(text), delimiter=self._delimiter, skipinitialspace=True)
            for _, cells in zip(range(_MOST_TITLE_LINES), rows, strict=False):
                names = [_from_cell(cell) for cell in cells]
                self.header = [n.lower() if n.lower() in self._known else n for n in names]
                if set(needed) <= set(self.header):
                    for name in self._known:
                        if self.header.count(name) > 1:
                            raise _native.BadFile(f"{self._file} has two columns called {name}")
                    for cells in rows:
                        self._add(rows.line_num, [_from_cell(cell) for cell in cells])
                    return
        if not text.strip():
            raise _native.BadFile(f"{self._file} is empty")
        raise _native.BadFile(f"{self._file} has no header with the columns {', '.join(needed)}")

    def _add(self, number: int, cells: list[str]) -> None:
        line = Line(number, {k: v for k, v in zip(self.header, cells, strict=False) if k})
        if any(cells[len(self.header) :]):
            raise self.error(line, "it has more cells than the header; quote any that has a comma")
        # Files that were joined together repeat the header.
        if any(cells) and [cell.lower() for cell in cells] != [n.lower() for n in self.header]:
            self.lines.append(line)

    def error(self, line: Line, cause: str) -> _native.BadFile:
        return _native.BadFile(f"{self._file}, line {line.number}: {cause}")

    def number(self, line: Line, column: str) -> float:
        return self._number(line, column, is_count=False)

    def count(self, line: Line, column: str) -> int:
        number = self._number(line, column, is_count=True)
        if not (0 <= number < 2**64 and number % 1 == 0):
            raise self.error(line, f"{column} is {line.cells[column]!r}; it must be a whole number")
        return int(number)

    def _number(self, line: Line, column: str, is_count: bool) -> float:
        text = line.cells.get(column, "")
        readings = _readings_of(text)
        if len(values := set(readings.values())) < 2:
            if not values:
                raise self.error(line, f"{column} is {text!r}; it must be a number")
            return values.pop()
        if is_count and len(whole := [value for value in values if value % 1 == 0]) == 1:
            return whole[0]
        usual = "," if self._delimiter == ";" else "."
        if self._decimal_mark is None and not is_count and usual not in text:
            raise self.error(
                line,
                f"{column} is {text!r}, which may be {' or '.join(map(str, sorted(values)))}; "
                "save the numbers without separators of thousands, or with other decimals",
            )
        return readings[self._decimal_mark or usual]

    @functools.cached_property
    def _decimal_mark(self) -> str | None:
        """As the numbers show it that can be read in only one way, if they agree."""
        cells = (text for line in self.lines for k, text in line.cells.items() if k != "label")
        shown = {mark for text in cells if len(read := _readings_of(text)) == 1 for mark in read}
        return shown.pop() if len(shown) == 1 else None


def _readings_of(text: str) -> dict[str, float]:
    """Its value by each decimal mark with which it is a number."""
    text, readings = text.translate(_PLAIN_NUMBER).lower(), {}
    for mark, other in (".,", ",."):
        if text.lstrip("+-") in ("nan", "inf") or _NUMBER[mark].fullmatch(text.partition("e")[0]):
            try:
                readings[mark] = float(text.replace(other, "").replace(mark, "."))
            except ValueError:
                continue
    return readings
