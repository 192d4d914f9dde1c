"""Train the detector on KITTI frames and synthetic scenes, and write it as ONNX.

python datasets/detector/train.py KITTI_DIR --split frames.csv --out detector.onnx
"""

import csv
import math
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Annotated

import torch
import typer
from network import HEIGHT, WIDTH, Detector, Network, overlap
from samples import Sampler, Source
from torch import Tensor
from torch.nn import functional as F

from testbed.data.kitti import open_dataset
from testbed.data.scenes import draw_scene

SCENE_SEED, SCENES = -1, 600  # runs have seeds of 0 or more, so they never show a training scene
BATCH, SYNTHETIC_SHARE = 24, 0.15
PEAK_RATE, WEIGHT_DECAY, BOX_WEIGHT = 5e-3, 0.1, 3.0


def loss_of(logits: Tensor, boxes: Tensor, heat: Tensor, counted: Tensor, wanted: Tensor, weight: Tensor) -> Tensor:
    """CenterNet's focal loss on the centres, and distance-IoU loss on the boxes."""
    logits, centres = logits[:, 0], heat == 1
    score = logits.sigmoid()
    found = (1 - score) ** 2 * F.logsigmoid(logits)
    rejected = counted * (1 - heat) ** 4 * score**2 * F.logsigmoid(-logits)
    near = weight > 0
    boxes, wanted = boxes.permute(0, 2, 3, 1)[near], wanted[near]
    hull = torch.maximum(boxes[:, 2:], wanted[:, 2:]) - torch.minimum(boxes[:, :2], wanted[:, :2])
    shift = (boxes - wanted).view(-1, 2, 2).mean(1)
    misfit = 1 - overlap(boxes, wanted) + shift.square().sum(1) / hull.square().sum(1)
    total = BOX_WEIGHT * (misfit * weight[near]).sum() - torch.where(centres, found, rejected).sum()
    return total / centres.sum().clamp(min=1)


def fit(sampler: Sampler, steps: int, bfloat16: bool) -> Network:
    network = Network().to(memory_format=torch.channels_last)
    groups = [
        {"params": [p for p in network.parameters() if p.ndim > 1], "weight_decay": WEIGHT_DECAY},
        {"params": [p for p in network.parameters() if p.ndim == 1], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, PEAK_RATE, total_steps=steps, pct_start=0.1)
    recent = 0.0
    for step in range(1, steps + 1):
        pixels, *targets = map(torch.from_numpy, sampler.batch(BATCH, SYNTHETIC_SHARE))
        with torch.autocast("cpu", enabled=bfloat16):
            logits, boxes = network(pixels)
        loss = loss_of(logits, boxes, *targets)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimiser.step()
        schedule.step()
        recent += loss.item() / 200
        if step % 200 == 0:
            print(f"step {step}/{steps}: loss {recent:.3f}, {time.process_time():.0f} CPU s", file=sys.stderr)
            recent = 0.0
    return network.to(memory_format=torch.contiguous_format)


def export(network: Network, out: Path) -> None:
    torch.onnx.export(
        Detector(network).eval(),
        (torch.zeros(1, 1, HEIGHT, WIDTH, dtype=torch.uint8),),
        out,
        input_names=["grey"],
        output_names=["detections"],
        dynamic_axes={"detections": {0: "cars"}},
        opset_version=17,
        dynamo=False,
    )


def main(
    kitti: Annotated[Path, typer.Argument(help="A KITTI folder with labels.")],
    split: Annotated[Path, typer.Option(help="CSV with the columns frame, drive and split.")],
    out: Annotated[Path, typer.Option(help="The ONNX file to write.")],
    steps: int = 20000,
    seed: int = 0,
    threads: int = 1,
    bfloat16: Annotated[bool, typer.Option(help="Faster on a CPU that has it, much slower on others.")] = False,
) -> None:
    torch.set_num_threads(threads)
    torch.manual_seed(seed)
    with split.open(encoding="utf-8-sig", newline="") as file:
        drives = {row["frame"]: row["drive"] for row in csv.DictReader(file) if row["split"] == "train"}
    dataset = open_dataset(kitti)
    frames = {
        name: Source.of(dataset.image(name), labels, colours=True)
        for name in dataset.names
        if name in drives and (labels := dataset.labels(name)) is not None
    }
    if not frames:
        raise typer.BadParameter(f"{split} marks no labelled frame of {kitti} as train")
    # Frames of one drive are near-duplicates, so each frame of a long drive is drawn less often.
    lengths = Counter(drives.values())
    real = [source for name, source in frames.items() for _ in range(math.ceil(8 / lengths[drives[name]] ** 0.6))]
    synthetic = [Source.of(*draw_scene(SCENE_SEED, index), colours=False) for index in range(SCENES)]
    print(f"{len(frames)} real frames, {len(synthetic)} synthetic scenes", file=sys.stderr)
    export(fit(Sampler(real, synthetic, seed), steps, bfloat16), out)


if __name__ == "__main__":
    typer.run(main)
