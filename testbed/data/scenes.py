"""Seeded synthetic road scenes, seen through KITTI's camera and labelled by KITTI's rules.

Positions are in metres from the camera's foot: x to the right, y up, z ahead.
"""

import math
import random
from collections.abc import Sequence
from functools import cache

import numpy as np
from PIL import Image, ImageChops, ImageDraw

from testbed.data.labels import Label

WIDTH, HEIGHT = 1242, 375
FOCAL_PX, CAMERA_HEIGHT_M, LANE_M = 721.5, 1.65, 3.4
GRAIN_TILE_PX = 256

Point = tuple[float, float, float]
Colour = tuple[int, int, int]
Outline = list[tuple[float, float]]

PAINTS = [(225, 225, 228), (170, 174, 180), (95, 98, 105), (38, 40, 46), (160, 32, 30), (36, 62, 130)]
GLASS, TYRE = (44, 56, 68), (16, 16, 18)


def draw_scene(seed: int, index: int) -> tuple[Image.Image, list[Label]]:
    """Scene number `index` of a seed, and the labels of its cars."""
    scene = _Scene(random.Random(f"{seed}/{index}"))
    scene.draw_road()
    scene.draw_roadside()
    labels = scene.draw_traffic()
    left, top = scene.rng.randrange(GRAIN_TILE_PX), scene.rng.randrange(GRAIN_TILE_PX)
    grain = _grain().crop((left, top, left + WIDTH, top + HEIGHT))
    return ImageChops.add(scene.image, grain, offset=-128), labels


@cache
def _grain() -> Image.Image:
    """Sensor noise and mottling around 128, which make a scene compress about as a photograph does."""
    rng = np.random.default_rng(0)
    tile = rng.normal(128, 5, (GRAIN_TILE_PX, GRAIN_TILE_PX, 1))
    for cell in (2, 4, 8):
        cells = GRAIN_TILE_PX // cell
        tile = tile + rng.normal(0, 3, (cells, cells, 3)).repeat(cell, 0).repeat(cell, 1)
    return Image.fromarray(np.tile(tile.astype(np.uint8), (3, 6, 1)))


def _shade(colour: Colour, light: float) -> Colour:
    red, green, blue = (min(255, int(channel * light)) for channel in colour)
    return red, green, blue


class _Scene:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.horizon = rng.uniform(160, 186)
        self.vanishing_x = rng.uniform(500, 740)
        self.lanes = range(-rng.randint(1, 2), rng.randint(1, 2) + 1)
        self.kerbs = ((self.lanes[0] - 0.5) * LANE_M, (self.lanes[-1] + 0.5) * LANE_M)
        self.image = Image.new("RGB", (WIDTH, HEIGHT), _shade((190, 212, 238), rng.uniform(0.8, 1.2)))
        self.pen = ImageDraw.Draw(self.image)

    def project(self, points: Sequence[Point]) -> Outline:
        return [
            (self.vanishing_x + FOCAL_PX * x / z, self.horizon + FOCAL_PX * (CAMERA_HEIGHT_M - y) / z)
            for x, y, z in points
        ]

    def ground(self, left: float, right: float, near: float, far: float, colour: Colour) -> None:
        corners = [(left, 0.0, near), (right, 0.0, near), (right, 0.0, far), (left, 0.0, far)]
        self.pen.polygon(self.project(corners), colour)

    def wall(self, start: Point, end: Point, colour: Colour) -> None:
        """An upright rectangle between two opposite corners."""
        corners = [start, (start[0], end[1], start[2]), end, (end[0], start[1], end[2])]
        self.pen.polygon(self.project(corners), colour)

    def draw_road(self) -> None:
        rng, (left, right) = self.rng, self.kerbs
        self.pen.rectangle((0, self.horizon, WIDTH, HEIGHT), _shade((92, 118, 62), rng.uniform(0.7, 1.3)))
        asphalt = _shade((112, 112, 116), rng.uniform(0.7, 1.35))
        self.ground(left - 2, right + 2, 4, 400, _shade(asphalt, 1.25))
        self.ground(left, right, 4, 400, asphalt)
        for _ in range(rng.randint(0, 4)):  # shadows and patches
            x, z = rng.uniform(left, right - 2), rng.uniform(6, 40)
            self.ground(x, x + rng.uniform(1, 4), z, z + rng.uniform(0.5, 4), _shade(asphalt, 0.7))
        phase = rng.uniform(4, 12)
        for lane in self.lanes[1:]:
            x = (lane - 0.5) * LANE_M
            for dash in range(8):
                self.ground(x - 0.07, x + 0.07, phase + 9 * dash, phase + 9 * dash + 3, (225, 225, 220))

    def draw_roadside(self) -> None:
        rng = self.rng
        for side, kerb in zip((-1, 1), self.kerbs, strict=True):
            built_up, z = rng.random(), 130.0
            while (z := z - rng.uniform(8, 18)) > 8:
                x = kerb + side * rng.uniform(3, 7)
                if rng.random() < built_up:
                    self.draw_house(x, z, side)
                else:
                    self.draw_tree(x, z)

    def draw_house(self, x: float, z: float, side: int) -> None:
        rng = self.rng
        height = rng.uniform(4, 11)
        plaster = _shade(rng.choice([(214, 200, 176), (176, 112, 90), (200, 200, 204)]), rng.uniform(0.6, 1.1))
        self.wall((x, 0, z), (x, height, z + 8), _shade(plaster, 0.75))
        self.wall((x, 0, z), (x + side * 10, height, z), plaster)
        for floor in range(1, int(height) - 1, 3):
            for along in (1, 4, 7):
                self.wall((x + side * along, floor, z), (x + side * (along + 1.3), floor + 1.4, z), GLASS)

    def draw_tree(self, x: float, z: float) -> None:
        rng = self.rng
        self.wall((x - 0.2, 0, z), (x + 0.2, 4, z), (70, 54, 40))
        crown = rng.uniform(1.5, 6)
        for _ in range(5):
            ((u, v),) = self.project([(x + rng.uniform(-1.5, 1.5), crown + rng.uniform(0, 2.5), z)])
            radius = FOCAL_PX * rng.uniform(0.8, 1.8) / z
            leaves = _shade((58, 96, 44), rng.uniform(0.55, 1.4))
            self.pen.ellipse((u - radius, v - radius, u + radius, v + radius), leaves)

    def draw_traffic(self) -> list[Label]:
        """Paint cars from far to near. A map of each pixel's owner tells how much of each is hidden."""
        rng = self.rng
        spots = [(lane, z) for lane in self.lanes for z in (9, 16, 23, 30, 37, 44)]
        cars = [
            (z + rng.uniform(-1, 1), lane * LANE_M + rng.uniform(-0.4, 0.4), lane)
            for lane, z in rng.sample(spots, rng.randint(2, 7))
        ]
        owners = Image.new("L", self.image.size)
        stencil = ImageDraw.Draw(owners)
        drawn = []
        for number, (z, x, lane) in enumerate(sorted(cars, reverse=True), start=1):
            heading = rng.gauss(math.pi * (lane < 0), 0.06) if rng.random() < 0.85 else rng.uniform(0, math.tau)
            outlines = self.draw_car(x, z, heading)
            for outline in outlines:
                stencil.polygon(outline, number)
            us, vs = zip(*(point for outline in outlines for point in outline), strict=True)
            box = (min(us), min(vs), max(us), max(vs))
            drawn.append((number, box, _pixels(owners, box, number)))
        return [_label(box, _pixels(owners, box, number) / whole) for number, box, whole in drawn if whole]

    def draw_car(self, x: float, z: float, heading: float) -> list[Outline]:
        """Paint one car and return the outlines of what was painted, less its shadow."""
        rng = self.rng
        width, length, height = rng.uniform(1.6, 1.85), rng.uniform(3.6, 4.6), rng.uniform(1.35, 1.65)
        paint = _shade(rng.choice(PAINTS), rng.uniform(0.8, 1.1))
        cos, sin = math.cos(heading) / 2, math.sin(heading) / 2

        def place(points: Sequence[Point]) -> Outline:
            """Across and along the car from -1 to 1, and up from 0 to 1."""
            scaled = [(a * width, up * height, b * length) for a, up, b in points]
            return self.project([(x + a * cos + b * sin, y, z - a * sin + b * cos) for a, y, b in scaled])

        self.pen.polygon(place([(-1.1, 0, -1), (1.1, 0, -1), (1.1, 0, 1), (-1.1, 0, 1)]), (34, 34, 38))
        outlines = []
        for corners, colour in _car_faces(paint, boot=rng.uniform(-0.95, -0.6)):
            outline = place(corners)
            if colour == TYRE or _faces_camera(outline):
                self.pen.polygon(outline, colour)
                outlines.append(outline)
        return outlines


def _car_faces(paint: Colour, boot: float) -> list[tuple[list[Point], Colour]]:
    """A car's flat faces in painting order, each clockwise when seen from outside."""
    sill, belt, front, back = 0.16, 0.6, 0.12, boot + 0.22
    side, end = _shade(paint, 0.72), _shade(paint, 0.88)

    def mirrored(corners: list[Point]) -> list[Point]:
        return [(-a, up, b) for a, up, b in reversed(corners)]

    def panel(along: float, left: float, right: float, low: float, high: float) -> list[Point]:
        corners = [(left, low, along), (left, high, along), (right, high, along), (right, low, along)]
        return corners if along < 0 else corners[::-1]

    def wheel(along: float, radius: float) -> list[Point]:
        turns = [step * math.tau / 10 for step in range(10)]
        return [(1, 0.2 + radius * math.cos(turn), along + 0.75 * radius * math.sin(turn)) for turn in turns]

    right_half: list[tuple[list[Point], Colour]] = [
        (panel(-0.62, 0.7, 1, 0, 0.3), TYRE),
        (panel(0.62, 0.7, 1, 0, 0.3), TYRE),
        ([(1, sill, -1), (1, belt, -1), (1, belt, 1), (1, sill, 1)], side),
        (panel(-1, 0, 1, sill, belt), end),
        (panel(1, 0, 1, sill, belt), end),
        ([(0, belt, -1), (0, belt, 1), (1, belt, 1), (1, belt, -1)], paint),
        ([(1, belt, boot), (0.78, 1, back), (0.78, 1, front), (1, belt, 0.48)], side),
        ([(0, belt, boot), (0, 1, back), (0.78, 1, back), (1, belt, boot)], end),
        ([(1, belt, 0.48), (0.78, 1, front), (0, 1, front), (0, belt, 0.48)], end),
        ([(0, 1, back), (0, 1, front), (0.78, 1, front), (0.78, 1, back)], paint),
        ([(0.98, 0.64, boot + 0.12), (0.81, 0.94, back + 0.04),
          (0.81, 0.94, front), (0.98, 0.64, 0.38)], GLASS),
        ([(0, 0.66, boot + 0.03), (0, 0.94, back - 0.03),
          (0.7, 0.94, back - 0.03), (0.84, 0.66, boot + 0.03)], GLASS),
        ([(0.88, 0.63, 0.45), (0.72, 0.95, 0.16), (0, 0.95, 0.16), (0, 0.63, 0.45)], GLASS),
        (wheel(-0.62, 0.2), (22, 22, 24)),
        (wheel(0.62, 0.2), (22, 22, 24)),
        (wheel(-0.62, 0.11), (150, 150, 155)),
        (wheel(0.62, 0.11), (150, 150, 155)),
        (panel(-1, 0.6, 0.96, 0.45, 0.56), (190, 28, 24)),
        (panel(-1, 0, 0.3, 0.33, 0.41), (232, 232, 226)),
        (panel(1, 0.58, 0.95, 0.42, 0.53), (245, 245, 232)),
        (panel(1, 0, 0.45, 0.3, 0.5), (26, 26, 28)),
    ]  # fmt: skip
    return [(half, colour) for corners, colour in right_half for half in (corners, mirrored(corners))]


def _faces_camera(outline: Outline) -> bool:
    (u0, v0), (u1, v1), (u2, v2) = outline[:3]
    return (u1 - u0) * (v2 - v0) > (u2 - u0) * (v1 - v0)


def _in_view(box: tuple[float, ...]) -> tuple[float, float, float, float]:
    left, top, right, bottom = (
        min(max(edge, 0.0), limit - 1.0) for edge, limit in zip(box, (WIDTH, HEIGHT) * 2, strict=True)
    )
    return left, top, right, bottom


def _pixels(owners: Image.Image, box: tuple[float, ...], number: int) -> int:
    return owners.crop(_in_view(box)).histogram()[number]


def _label(box: tuple[float, ...], visible: float) -> Label:
    left, top, right, bottom = _in_view(box)
    truncation = 1 - (right - left) * (bottom - top) / ((box[2] - box[0]) * (box[3] - box[1]))
    occlusion = 0 if visible > 0.9 else 1 if visible > 0.6 else 2 if visible > 0.25 else 3
    return Label("car", truncation, occlusion, left, top, right, bottom)
