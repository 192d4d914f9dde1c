"""The shipped detector's network: a small CenterNet on a grey frame at half size."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils import fuse_conv_bn_eval

WIDTH, HEIGHT, STRIDE = 640, 192, 8  # half a KITTI frame, padded to a multiple of 32
MAX_CARS, MIN_SCORE, MAX_OVERLAP = 40, 0.1, 0.5


def block(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, groups: int = 1) -> nn.Sequential:
    padding = (kernel - stride + 1) // 2
    conv = nn.Conv2d(inputs, outputs, kernel, stride, padding, groups=groups, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs))


class Network(nn.Module):
    """Channels come in multiples of 16, which ONNX Runtime's blocked layout needs to run without copies."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = block(1, 16, kernel=6, stride=4)
        self.down8, self.mix8 = block(16, 32, stride=2), block(32, 32)
        self.down16, self.mix16 = block(32, 48, stride=2), block(48, 48)
        self.down32, self.mix32, self.wide32 = block(48, 64, stride=2), block(64, 64), block(64, 64)
        self.up16, self.merge16 = block(64, 48, kernel=1), block(48, 48)
        self.up8, self.spread8 = block(48, 32, kernel=1), block(32, 32, groups=32)
        self.merge8 = block(32, 32, kernel=1)
        self.head = nn.Conv2d(32, 5, 1)
        self.head.bias.data = torch.tensor([-4.0, 0, 0, 0, 0])

    def forward(self, grey: Tensor) -> tuple[Tensor, Tensor]:
        """For each cell of a batch of frames (0 to 255): the logit of a car's centre, and that car's box."""
        at4 = self.stem(grey.sqrt() - 9).relu()  # the root lifts cars out of KITTI's deep shadows
        at8 = self.down8(at4).relu()
        at8 = (at8 + self.mix8(at8)).relu()
        at16 = self.down16(at8).relu()
        at16 = (at16 + self.mix16(at16)).relu()
        at32 = self.down32(at16).relu()
        at32 = (at32 + self.wide32(self.mix32(at32).relu())).relu()
        at16 = self.merge16((at16 + F.interpolate(self.up16(at32), scale_factor=2)).relu()).relu()
        at8 = self.spread8((at8 + F.interpolate(self.up8(at16), scale_factor=2)).relu()).relu()
        at8 = self.merge8(at8).relu()
        with torch.autocast("cpu", enabled=False):
            cells = self.head(at8.float())
        half_size = 2 * STRIDE * cells[:, 3:].exp()
        centre = cell_centres(*cells.shape[2:]) + cells[:, 1:3] * half_size
        return cells[:, :1], torch.cat([centre - half_size, centre + half_size], dim=1)

    def fused(self) -> "Network":
        """Fold each batch normalisation into its convolution, for inference."""
        for name, child in self.eval().named_children():
            if isinstance(child, nn.Sequential):
                setattr(self, name, fuse_conv_bn_eval(*child))
        return self


class Detector(nn.Module):
    """What is exported: one grey uint8 frame in, rows of x1, y1, x2, y2, score out, best first."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network.fused()

    def forward(self, grey: Tensor) -> Tensor:
        logits, boxes = self.network(grey.float())
        peaks = torch.where(logits == F.max_pool2d(logits, 3, 1, 1), logits, -20.0)
        best, cells = peaks.flatten().topk(MAX_CARS)
        scores, boxes = best.sigmoid(), boxes.reshape(4, -1).index_select(1, cells).T
        repeated = (overlap(boxes[:, None], boxes[None]) * torch.ones(MAX_CARS, MAX_CARS).triu(1)).amax(0)
        return torch.cat([boxes, scores[:, None]], dim=1)[(scores > MIN_SCORE) & (repeated < MAX_OVERLAP)]


def cell_centres(rows: int, columns: int) -> Tensor:
    """x and y of each cell's centre in pixels, shaped (2, rows, columns)."""
    y, x = torch.meshgrid(torch.arange(int(rows)), torch.arange(int(columns)), indexing="ij")
    return (torch.stack([x, y]) + 0.5) * STRIDE


def overlap(a: Tensor, b: Tensor) -> Tensor:
    """Intersection over union."""
    shared = (torch.minimum(a[..., 2:], b[..., 2:]) - torch.maximum(a[..., :2], b[..., :2])).relu().prod(-1)
    return shared / ((a[..., 2:] - a[..., :2]).prod(-1) + (b[..., 2:] - b[..., :2]).prod(-1) - shared)
