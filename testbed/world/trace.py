"""Job arrivals from a CSV file: time_s, and optionally terminal, size_mbit and deadline_s."""

import csv
import re
from array import array
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice
from math import nan
from pathlib import Path
from typing import TextIO

import numpy as np

from testbed.errors import InputError, suggest
from testbed.world.files import read_once
from testbed.world.jobs import Arrivals

MAX_BYTES = 200_000_000
MAX_LINES = 5_000_000
MAX_LINE = 10_000
"""Characters."""
COLUMNS = ("time_s", "terminal", "size_mbit", "deadline_s")
_RANGES = {"time_s": (0.0, 1e9), "size_mbit": (1e-9, 1e6), "deadline_s": (1e-9, 1e9)}
_HEADER_WITHIN = 50
_BLANKS = {"", "nan", "na", "n/a", "null", "none", "-"}
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


def read_trace(path: Path, terminals: int) -> Arrivals:
    """In time order, with terminals counted from 0. Rows that name none are dealt to the terminals in turn."""
    return read_once(_parse, path, terminals, MAX_BYTES)


class _Numbers:
    """Reads a decimal point or a decimal comma, and refuses where a mark could be grouping thousands."""

    def __init__(self, separator: str) -> None:
        self.point = self.comma = ""
        self.sure = separator == ";"

    def read(self, text: str, column: str) -> float:
        if "," in text:
            self.comma = text.strip()
            self.sure = self.sure or not _THOUSANDS.fullmatch(self.comma)
        elif "." in text:
            self.point = text.strip()
        try:
            value = float(text.replace(",", "."))
        except ValueError:
            value = nan
        least, most = _RANGES[column]
        if least <= value <= most:
            return value
        if column != "time_s" and text.strip().lower() in _BLANKS:
            return nan
        hint = ", counted from the start of the run" if column == "time_s" else ", or blank to draw it"
        raise InputError(f'{column} is "{text.strip():.40}"; it must be a number from {least:g} to {most:g}{hint}')

    def check(self) -> None:
        if self.comma and (self.point or not self.sure):
            beside = f' beside "{self.point:.40}"' if self.point else ""
            raise InputError(f'"{self.comma:.40}"{beside} is ambiguous; use a decimal point and no thousands marks')


def _terminal(count: int, text: str) -> int:
    if text.strip().lower() in _BLANKS:
        return -1
    match = re.fullmatch(r"(?:terminal[-_ ]?)?(\d{1,9})(?:[.,]0*)?", text.strip().lower())
    if not match or not 1 <= int(match[1]) <= count:
        known = f"terminal-1 ... terminal-{count}, or 1 ... {count}"
        raise InputError(f'there is no terminal "{text.strip():.40}" ({known}; terminals.count sets how many)')
    return int(match[1]) - 1


def _lines(file: TextIO) -> Iterator[str]:
    for number, line in enumerate(iter(partial(file.readline, MAX_LINE + 1), ""), 1):
        if len(line) > MAX_LINE:
            raise InputError(f"line {number} is longer than the limit of {MAX_LINE} characters")
        yield "\n" if line.startswith(("# ", "#\n")) else line  # not a spreadsheet's #VALUE!


def _header(lines: Iterator[str]) -> tuple[int, str, list[str]]:
    """Its line's number, its separator and its names. A title may stand above it."""
    for number, line in enumerate(islice(lines, _HEADER_WITHIN), 1):
        separator = max(",;\t|", key=line.count)
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        names = [re.sub(r"[\s_()\[\]-]+", "_", cell.lower()).strip("_") for cell in cells]
        if any(name in COLUMNS for name in names):
            for name in names:
                # While one of ours is missing, an unknown column may be that one, misspelt.
                if name and name not in COLUMNS and not name.startswith("#") and not set(COLUMNS) <= set(names):
                    way_out = f"{suggest(name, COLUMNS)} (or call it #{name:.40} to skip it)"
                    raise InputError(f'line {number}: unknown column "{name:.40}"; {way_out}')
                if name in COLUMNS and names.count(name) > 1:
                    raise InputError(f"line {number}: there are two columns {name}; keep one")
            if "time_s" in names:
                return number, separator, names
    raise InputError(f"no header with time_s in the first {_HEADER_WITHIN} lines; the columns are {', '.join(COLUMNS)}")


def _rows(file: TextIO, terminals: int) -> dict[str, "array[float]"]:
    lines = _lines(file)
    skipped, separator, names = _header(lines)
    numbers, terminal = _Numbers(separator), cache(partial(_terminal, terminals))
    columns = {name: array("d") for name in names if name in COLUMNS}
    wanted = [(names.index(name), name, values.append) for name, values in columns.items()]
    width = max(index for index, name in enumerate(names, 1) if name)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            if not "".join(row).strip():
                continue
            if len(row) != width:
                if "".join(row[width:]).strip():
                    raise InputError(f"{len(row)} values under a header of {width}; is a decimal comma unquoted?")
                row += [""] * (width - len(row))
            for index, name, keep in wanted:
                keep(terminal(row[index]) if name == "terminal" else numbers.read(row[index], name))
    except (InputError, csv.Error) as error:
        place = "" if str(error).startswith("line ") else f"line {skipped + reader.line_num}: "
        raise InputError(" ".join(f"{place}{error}".splitlines())) from None
    numbers.check()
    return columns


def _parse(path: Path, terminals: int) -> Arrivals:
    try:
        with path.open(encoding="utf-8-sig") as file:
            if sum(block.count("\n") for block in iter(partial(file.read, 2**20), "")) > MAX_LINES:
                raise InputError(f"more than the limit of {MAX_LINES} lines")
            file.seek(0)
            columns = _rows(file, terminals)
    except UnicodeDecodeError:
        raise InputError('not UTF-8 text; save it as "CSV UTF-8"') from None
    order = np.argsort(columns["time_s"], kind="stable")
    if not len(order):
        raise InputError("there are no jobs below the header")
    times, named, sizes, deadlines = (
        np.asarray(columns[name])[order] if name in columns else np.full(len(order), -1 if name == "terminal" else nan)
        for name in COLUMNS
    )
    senders = np.where(named < 0, (np.cumsum(named < 0) - 1) % terminals, named).astype(np.int64)
    arrivals = Arrivals(times, senders, sizes, deadlines)
    for column in arrivals:
        column.flags.writeable = False  # every run shares them
    return arrivals
