"""Training samples: augmented crops of labelled frames, with their CenterNet targets."""

import math
import random
from dataclasses import dataclass

import numpy as np
from network import STRIDE
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

from testbed.data.labels import Label

CROP_WIDTH, CROP_HEIGHT = 256, 128
MIN_CAR_HEIGHT_PX = 8
NEITHER_CAR_NOR_BACKGROUND = ("dontcare", "truck")
Array = NDArray[np.float32]


@dataclass
class Source:
    """A labelled frame as several greys: the luma and each colour alone, which stands for other paints."""

    greys: list[Image.Image]
    labels: list[Label]

    @classmethod
    def of(cls, image: Image.Image, labels: list[Label], *, colours: bool) -> "Source":
        luma = image.convert("L")
        return cls([luma, luma, *image.split()] if colours else [luma], labels)


class Sampler:
    def __init__(self, real: list[Source], synthetic: list[Source], seed: int) -> None:
        self.real, self.synthetic = real, synthetic
        self.rng, self.noise = random.Random(seed), np.random.default_rng(seed)
        self.whole_cars = [
            (source, label)
            for source in real
            for label in source.labels
            if label.kind == "car" and label.occlusion == 0 and label.truncation < 0.05
            and label.bottom - label.top > 24
        ]  # fmt: skip

    def batch(self, size: int, synthetic_share: float) -> list[Array]:
        """Pixels, the centre heat map, where background counts, each cell's box, and that box's weight."""
        samples = [self.sample(self.rng.random() < synthetic_share) for _ in range(size)]
        return [np.stack(part) for part in zip(*samples, strict=True)]

    def sample(self, synthetic: bool) -> tuple[Array, ...]:
        rng = self.rng
        image, labels = self.crop(rng.choice(self.synthetic if synthetic else self.real))
        for _ in range(0 if synthetic else rng.choice((0, 0, 1))):
            self.paste(image, labels)
        if rng.random() < 0.5:
            image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
            labels = [o._replace(left=CROP_WIDTH - o.right, right=CROP_WIDTH - o.left) for o in labels]
        return self.relight(image)[None], *targets(labels)

    def crop(self, source: Source) -> tuple[Image.Image, list[Label]]:
        """A window at about half scale, often over a car. Outside the frame it is black, as padding is."""
        rng, grey = self.rng, self.rng.choice(source.greys)
        zoom = 0.5 * math.exp(rng.uniform(-0.5, 0.5))
        zoom_x = zoom * math.exp(rng.uniform(-0.18, 0.18))
        width, height = round(CROP_WIDTH / zoom_x), round(CROP_HEIGHT / zoom)
        x, y = rng.uniform(0.1, 0.9) * grey.width, rng.uniform(0.3, 0.7) * grey.height
        if (cars := [o for o in source.labels if o.kind == "car"]) and rng.random() < 0.4:
            car = rng.choice(cars)
            x = (car.left + car.right) / 2 + rng.uniform(-0.4, 0.4) * width
            y = (car.top + car.bottom) / 2 + rng.uniform(-0.3, 0.2) * height
        left, top = round(x - width / 2), round(y - height / 2)
        resample = rng.choice([Image.Resampling.BOX, Image.Resampling.BILINEAR, Image.Resampling.HAMMING])
        image = grey.crop((left, top, left + width, top + height)).resize((CROP_WIDTH, CROP_HEIGHT), resample)
        across, down = CROP_WIDTH / width, CROP_HEIGHT / height
        return image, [
            o._replace(
                left=(o.left - left) * across,
                top=(o.top - top) * down,
                right=(o.right - left) * across,
                bottom=(o.bottom - top) * down,
            )
            for o in source.labels
        ]

    def paste(self, image: Image.Image, labels: list[Label]) -> None:
        """Paste a car from another frame, or a patch without one, so that a seam alone tells nothing."""
        rng = self.rng
        source, car = rng.choice(self.whole_cars)
        height = min(math.exp(rng.uniform(math.log(11), math.log(70))), car.bottom - car.top)
        width = height * (car.right - car.left) / (car.bottom - car.top) * rng.uniform(0.85, 1.15)
        size = (round(width * 1.2), round(height * 1.2))
        left, top = rng.randint(-10, CROP_WIDTH - 20), round(rng.uniform(0.2, 0.9) * (CROP_HEIGHT - size[1]))
        placed = Label("car", 0, 0, *_grown((left, top, left + size[0], top + size[1]), -1 / 12))
        if any(_covered(o, placed) > 0.35 for o in labels if o.kind in ("car", "van")):
            return
        grey, window = rng.choice(source.greys), _grown(car[3:7], 0.1)
        if rng.random() < 0.25:
            dx, dy = rng.uniform(-window[0], grey.width - window[2]), rng.uniform(-window[1], 0)
            window = (window[0] + dx, window[1] + dy, window[2] + dx, window[3] + dy)
            if any(_covered(o, Label("", 0, 0, *window)) > 0.1 for o in source.labels):
                return
        else:
            labels.append(placed)
        mask = Image.new("L", size)
        ImageDraw.Draw(mask).rounded_rectangle(_grown((0, 0, *size), -0.05), height / 5, fill=255)
        patch = grey.crop(window).resize(size, Image.Resampling.HAMMING)
        image.paste(patch, (left, top), mask.filter(ImageFilter.BoxBlur(height / 25)))

    def relight(self, image: Image.Image) -> Array:
        """Random gamma, gain, haze, patchy light and noise."""
        rng = self.rng
        curve = np.linspace(0, 1, 256, dtype=np.float32) ** math.exp(rng.uniform(-0.5, 0.5))
        pixels = (255 * curve * math.exp(rng.uniform(-0.4, 0.35)) + rng.uniform(-12, 18))[np.asarray(image)]
        if rng.random() < 0.5:
            light = Image.fromarray(self.noise.uniform(0.55, 1.35, (4, 8)).astype(np.float32))
            pixels *= np.asarray(light.resize(image.size, Image.Resampling.BILINEAR))
        if rng.random() < 0.3:
            pixels += (self.noise.random(pixels.shape, dtype=np.float32) - 0.5) * rng.uniform(0, 20)
        return pixels.clip(0, 255)


def targets(labels: list[Label]) -> tuple[Array, ...]:
    """Each car is a Gaussian of its own shape, and every cell near its centre learns its box."""
    x = (np.arange(CROP_WIDTH // STRIDE) + 0.5) * STRIDE
    y = (np.arange(CROP_HEIGHT // STRIDE)[:, None] + 0.5) * STRIDE
    heat, weight = np.zeros((2, len(y), len(x)), np.float32)
    counted, boxes = np.ones_like(heat), np.zeros((*heat.shape, 4), np.float32)
    window = Label("", 0, 0, 0, 0, CROP_WIDTH, CROP_HEIGHT)
    for o in sorted(labels, key=lambda o: o.top - o.bottom):  # small cars last, so that they keep their cells
        vehicle, inside = o.kind in ("car", "van"), _covered(o, window)
        if not inside or not (vehicle or o.kind in NEITHER_CAR_NOR_BACKGROUND):
            continue
        if not vehicle or inside < 0.4 or o.occlusion == 3 or o.bottom - o.top < MIN_CAR_HEIGHT_PX:
            counted[(x > o.left - 4) & (x < o.right + 4) & (y > o.top - 4) & (y < o.bottom + 4)] = 0
            continue
        left, top = max(o.left, 0), max(o.top, 0)
        right, bottom = min(o.right, CROP_WIDTH), min(o.bottom, CROP_HEIGHT)
        distance = ((x - (left + right) / 2) / max(0.13 * (right - left), 3.5)) ** 2
        distance = distance + ((y - (top + bottom) / 2) / max(0.13 * (bottom - top), 3.5)) ** 2
        bump = np.exp((distance.min() - distance) / 2)
        own = (bump > 0.1) & (bump >= heat)
        boxes[own], weight[own] = (left, top, right, bottom), bump[own] / bump[own].sum()
        heat = np.maximum(heat, bump.astype(np.float32))
    return heat, counted, boxes, weight


def _grown(box: tuple[float, ...], share: float) -> tuple[float, float, float, float]:
    dx, dy = share * (box[2] - box[0]), share * (box[3] - box[1])
    return box[0] - dx, box[1] - dy, box[2] + dx, box[3] + dy


def _covered(o: Label, by: Label) -> float:
    width = min(o.right, by.right) - max(o.left, by.left)
    height = min(o.bottom, by.bottom) - max(o.top, by.top)
    return width * height / ((o.right - o.left) * (o.bottom - o.top)) if width > 0 and height > 0 else 0.0
