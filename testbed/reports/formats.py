"""A table, and its forms: shown text, CSV and LaTeX. A user's names stay text in each."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from math import floor, isfinite, log10
from typing import NamedTuple

from testbed.reports.statistics import Estimate
from testbed.reports.studies import marked, shown

Cell = str | float | Estimate | None
_LATEX_ROWS = 36  # in one float, which cannot break across pages


class Column(NamedTuple):
    key: str
    """Its name in CSV, where values are as stored."""
    title: str
    scale: float | None = None
    """Set for figures, which are multiplied by it and rounded to be shown."""
    interval: bool = False
    """Its cells are estimates."""


POLICY = Column("policy", "Policy")


class Row(NamedTuple):
    cells: list[Cell]
    doubt: str = ""


@dataclass(frozen=True)
class Table:
    name: str
    heading: str
    caption: str
    basis: str
    columns: list[Column]
    rows: list[Row]
    signed: bool = False
    """Its estimates are differences, in bold where the interval excludes zero."""

    def texts(self, row: Row) -> Iterator[tuple[str, bool]]:
        """Each cell as shown, and whether it is bold."""
        for column, cell in zip(self.columns, row.cells, strict=True):
            if cell is None:
                yield "n/a", False
            elif isinstance(cell, Estimate):
                yield _rounded(cell, column.scale or 1, self.signed), self.signed and cell.excludes_zero
            elif column == POLICY:
                yield marked(str(cell), row.doubt), False
            elif isinstance(cell, str | int) or column.scale is None:
                yield str(cell) if isinstance(cell, int) else shown(cell), False
            else:
                yield _rounded(Estimate(cell, None, 1), column.scale, False), False


def _rounded(value: Estimate, scale: float, signed: bool) -> str:
    """Three figures of the mean, or more where its margin would otherwise round to nothing."""
    mean, margin = value.mean * scale, (value.margin or 0) * scale
    size = max(abs(mean), margin)
    if not isfinite(size):
        return "overflow"
    decimals = 2 - floor(log10(size)) if size else 0
    if margin > size * 1e-6:
        decimals = max(decimals, -floor(log10(margin)))
    spec = ".1e" if decimals > 7 else f".{max(decimals, 0)}f"
    text = format(mean, "+" + spec if signed and mean else spec).replace("-", "\N{MINUS SIGN}")
    return text if value.margin is None else f"{text} ± {margin:{spec}}"


def as_csv(table: Table) -> str:
    """Every row carries its basis and trust, and an estimate its interval and count of seeds."""
    file = io.StringIO()
    ends = {False: ("",), True: ("", "_low", "_high", "_seeds")}
    lines: list[list[object]] = [
        [*(column.key + end for column in table.columns for end in ends[column.interval]), "basis", "trust"]
    ]
    for row in table.rows:
        line: list[object] = []
        for column, cell in zip(table.columns, row.cells, strict=True):
            if isinstance(cell, Estimate):
                mean, margin, seeds = cell
                line += (mean, None, None, seeds) if margin is None else (mean, mean - margin, mean + margin, seeds)
            else:
                line += [cell] * len(ends[column.interval])
        lines.append([*line, table.basis, row.doubt or "trusted"])
    csv.writer(file).writerows([map(_inert, line) for line in lines])
    return file.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+\-@]", cell) else cell


_LATEX = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    **{sign: "{" + sign + "}" for sign in "[]*`"},  # else read as an argument or a ligature
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "±": r"$\pm$",
    "\N{MINUS SIGN}": "$-$",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "ł": r"\l{}",
    "æ": r"\ae{}",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030c\u0327", "`'^~=u.\"rvc", strict=True))


def _latex_letter(letter: str) -> str:
    if letter.isspace():
        return " "
    if letter in _LATEX or " " < letter <= "~":
        return _LATEX.get(letter, letter)
    base, *accents = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and base.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{base}}}"
    if "\u03b1" <= letter <= "\u03c9" and letter not in "\u03bf\u03c2":  # TeX has no name for these two
        return "$\\" + unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda") + "$"
    return f"(U+{ord(letter):04X})"  # pdfLaTeX stops at a letter that its fonts lack


def latex_text(text: str) -> str:
    return re.sub("-(?=-)", "-{}", "".join(map(_latex_letter, unicodedata.normalize("NFC", text))))


def as_latex(table: Table) -> str:
    """Floats to \\input. A table wider than the page is scaled down to it."""
    lines = [r"% Needs \usepackage{booktabs,graphicx}"]
    for start in range(0, len(table.rows), _LATEX_ROWS):
        caption = f"{table.heading}, continued ({table.basis})." if start else table.caption
        lines += [
            r"\begin{table*}\centering\small\setlength{\tabcolsep}{4pt}\setlength{\belowcaptionskip}{4pt}",
            rf"\caption{{{latex_text(caption)}}}" + ("" if start else rf"\label{{tab:{table.name}}}"),
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            r"\begin{tabular}{" + "".join("l" if column.scale is None else "r" for column in table.columns) + "}",
            r"\toprule",
            " & ".join(latex_text(column.title) for column in table.columns) + r" \\",
            r"\midrule",
        ]
        for row in table.rows[start : start + _LATEX_ROWS]:
            cells = [(latex_text(text), bold) for text, bold in table.texts(row)]
            line = " & ".join(rf"\textbf{{\boldmath {text}}}" if bold else text for text, bold in cells)
            lines.append(rf"{line} \\")
        lines += [r"\bottomrule", r"\end{tabular}}", r"\end{table*}"]
    return "\n".join(lines) + "\n"


def latex_document(tables: list[Table]) -> str:
    """A whole document of every table, to see them typeset."""
    head = "\\documentclass{article}\n\\usepackage{booktabs,graphicx}\n\\begin{document}\n"
    return head + "".join(f"\\input{{{table.name}}}\\clearpage\n" for table in tables) + "\\end{document}\n"
