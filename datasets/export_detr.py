"""Export facebook/detr-resnet-50 (Apache-2.0) to ONNX, as a heavy and accurate workload.

pip install '.[train]' transformers timm
python datasets/export_detr.py detr.onnx
"""

from pathlib import Path

import onnx
import torch
import typer
from torch import Tensor, nn
from transformers import DetrForObjectDetection

MODEL = "facebook/detr-resnet-50"


class Outputs(nn.Module):
    def __init__(self, model: DetrForObjectDetection) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixel_values: Tensor) -> tuple[Tensor, Tensor]:
        result = self.model(pixel_values=pixel_values)
        return result.logits, result.pred_boxes


def main(out: Path, width: int = 1248, height: int = 384) -> None:
    """Write the model for inputs of one size. The default holds any KITTI frame without a resize."""
    if out.exists():
        raise typer.BadParameter(f"{out} already exists")
    model = DetrForObjectDetection.from_pretrained(MODEL, use_safetensors=True, attn_implementation="eager")
    torch.onnx.export(
        Outputs(model).eval(),
        (torch.zeros(1, 3, height, width),),
        out,
        input_names=["pixel_values"],
        output_names=["logits", "pred_boxes"],
        opset_version=17,
        dynamo=False,
    )
    exported = onnx.load(out)
    onnx.helper.set_model_props(exported, {"car_classes": str(model.config.label2id["car"])})
    onnx.save(exported, out)


if __name__ == "__main__":
    typer.run(main)
