"""Movement from SUMO's floating-car data (--fcd-output), as XML or gzipped XML."""

import gzip
import zlib
from array import array
from bisect import bisect_right
from functools import partial
from math import hypot, inf, nan
from pathlib import Path
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from testbed.errors import InputError
from testbed.scenario.schema import MAX_TERMINALS
from testbed.world.files import read_once

MAX_BYTES = 500_000_000
"""Of XML, after any decompression."""
MAX_DEPTH = 8
_BLOCK = 2**20
_MOST_SILENT_BLOCKS = 4
_MOST = 1e9
"""Metres or seconds."""


class _Track:
    def __init__(self) -> None:
        self.times_s, self.xs, self.ys = array("d"), array("d"), array("d")
        self.stays: list[list[float]] = []
        """The first and last time of each run of timesteps that lists the vehicle."""


class Tracks:
    """Terminal i is the i-th vehicle to appear. Time 0 is the trace's first timestep."""

    def __init__(self, tracks: list[_Track]) -> None:
        self._tracks = tracks

    def position(self, terminal: int, time_s: float) -> complex:
        """Linear between samples. Before the first and after the last, it stands there."""
        track = self._tracks[terminal]
        times, xs, ys = track.times_s, track.xs, track.ys
        after = bisect_right(times, time_s)
        before = max(after - 1, 0)
        start = complex(xs[before], ys[before])
        if not 0 < after < len(times):
            return start
        along = (time_s - times[before]) / (times[after] - times[before])
        return start + along * (complex(xs[after], ys[after]) - start)

    def present(self, terminal: int, time_s: float) -> bool:
        """A terminal makes jobs only while its vehicle is in the trace."""
        stays = self._tracks[terminal].stays if terminal < len(self._tracks) else []
        begun = bisect_right(stays, [time_s, inf])
        return begun > 0 and time_s <= stays[begun - 1][1]


def read_fcd(path: Path, count: int) -> Tracks:
    return read_once(_parse, path, count, MAX_BYTES)


def _number(tag: str, attributes: dict[str, str], name: str) -> float:
    try:
        value = float(attributes[name])
    except KeyError:
        raise InputError(f"a <{tag}> has no {name}") from None
    except ValueError:
        value = nan
    if not -_MOST <= value <= _MOST:
        hint = "; run SUMO without --human-readable-time" if name == "time" else ""
        raise InputError(f'<{tag}> has {name}="{attributes[name]:.40}", not a number within {_MOST:g}{hint}')
    return value


class _Builder:
    """The XML parser's target. It keeps numbers only, never a tree."""

    def __init__(self) -> None:
        self.tracks: dict[str, _Track] = {}
        self.depth = self.elements = 0
        self.origin_s: float | None = None
        self.earlier_s = self.now_s = -inf
        self.moved = self.driven_m = 0.0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.depth += 1
        self.elements += 1
        if tag == "vehicle" and self.depth == 3 and self.origin_s is not None:
            self._vehicle(attributes)
        elif tag == "timestep" and self.depth == 2:
            time_s = _number(tag, attributes, "time")
            self.origin_s = time_s if self.origin_s is None else self.origin_s
            if time_s - self.origin_s <= self.now_s:
                raise InputError(f"the timestep at {time_s:g} s is not later than the one before it")
            self.earlier_s, self.now_s = self.now_s, time_s - self.origin_s
        elif self.depth == 1 and tag != "fcd-export":
            raise InputError(f"it holds <{tag:.40}>, not <fcd-export>; make a trace with sumo --fcd-output")
        elif self.depth > MAX_DEPTH:
            raise InputError(f"nested deeper than the limit of {MAX_DEPTH}")

    def end(self, tag: str) -> None:
        self.depth -= 1

    def _vehicle(self, attributes: dict[str, str]) -> None:
        name, now = attributes.get("id"), self.now_s
        if name is None:
            raise InputError("a <vehicle> has no id")
        x, y = _number("vehicle", attributes, "x"), _number("vehicle", attributes, "y")
        track = self.tracks.get(name) or self.tracks.setdefault(name, _Track())
        last_s = track.times_s[-1] if track.times_s else nan
        if last_s == now:
            raise InputError(f'the vehicle "{name:.40}" is twice in one timestep')
        if last_s == self.earlier_s:
            track.stays[-1][1] = now
            if "speed" in attributes:
                self.moved += hypot(x - track.xs[-1], y - track.ys[-1])
                self.driven_m += _number("vehicle", attributes, "speed") * (now - last_s)
        else:
            track.stays.append([now, now])
        track.times_s.append(now)
        track.xs.append(x)
        track.ys.append(y)


def _parse(path: Path, count: int) -> Tracks:
    builder, packed = _Builder(), path.suffix.lower() == ".gz"
    parser = DefusedXMLParser(target=builder, forbid_dtd=True)
    try:
        with gzip.open(path) if packed else path.open("rb") as file:
            if packed and file.seek(MAX_BYTES + 1) > MAX_BYTES:
                raise InputError(f"it unpacks to more than the limit of {MAX_BYTES // 10**6} MB")
            file.seek(0)
            silent = 0
            for block in iter(partial(file.read, _BLOCK), b""):
                elements = builder.elements
                parser.feed(block)
                silent = silent + 1 if builder.elements == elements else 0
                if silent >= _MOST_SILENT_BLOCKS:
                    raise InputError(f"a tag, comment or text is longer than the limit of {silent} MB")
                if len(builder.tracks) > MAX_TERMINALS:
                    raise InputError(f"more than the limit of {MAX_TERMINALS} vehicles")
            parser.close()
    except DefusedXmlException:
        raise InputError("a DOCTYPE or an entity is not allowed; SUMO writes neither") from None
    except InputError as error:
        raise InputError(
            f"near line {parser.parser.CurrentLineNumber}: {error}" if builder.elements else error
        ) from None
    except (ParseError, LookupError, ValueError) as error:  # the last two are for an unknown or multi-byte encoding
        raise InputError(f"not well-formed XML ({error}); was SUMO stopped early?") from None
    except (EOFError, zlib.error) as error:
        raise InputError(f"damaged gzip data ({error})") from None
    found = len(builder.tracks)
    if not found:
        raise InputError("there is no <vehicle> in any <timestep>")
    if found > count:
        raise InputError(f"{found} vehicles, but {count} terminals; set terminals.count to {found}")
    if builder.driven_m > 100 and builder.moved < builder.driven_m / 1000:
        raise InputError("x and y are degrees, not metres, to judge by the speeds; run SUMO without --fcd-output.geo")
    return Tracks(list(builder.tracks.values()))
