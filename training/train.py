"""Train a network that finds nuclei, on one core, and save it as ONNX. See README.md here."""

import argparse
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from crops import crop
from sources import cric, nuinsseg
from torch import nn
from torch.nn import functional

BATCH = 10


def layer(inputs, outputs, stride=1, size=3):
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x)


class UNet(nn.Module):
    """Four maps: the logits of nucleus and of depth inside it, and the way to its centre."""

    def __init__(self):
        super().__init__()
        self.down = nn.ModuleList(
            [
                nn.Sequential(layer(3, 16), layer(16, 16)),
                nn.Sequential(layer(16, 32, 2), Residual(layer(32, 32))),
                nn.Sequential(layer(32, 64, 2), Residual(layer(64, 64))),
                nn.Sequential(layer(64, 64, 2), Residual(layer(64, 64), layer(64, 64))),
            ]
        )
        self.up = nn.ModuleList(
            [
                nn.Sequential(Residual(layer(64, 64)), layer(64, 32, size=1)),
                nn.Sequential(Residual(layer(32, 32)), layer(32, 16)),
                nn.Sequential(layer(16, 16), nn.Conv2d(16, 4, 1)),
            ]
        )

    def forward(self, x):
        levels = [x := down(x) for down in self.down]
        for up, level in zip(self.up, levels[-2::-1], strict=True):
            x = up(level + functional.interpolate(x, scale_factor=2.0))
        return x


def loss(maps, targets):
    nucleus, depth, way, trust, split = targets.split([1, 1, 2, 1, 1], dim=1)
    entropy = functional.binary_cross_entropy_with_logits
    found = maps[:, :1].sigmoid()
    dice = (2 * (found * nucleus * trust).sum() + 1) / (((found + nucleus) * trust).sum() + 1)
    astray = functional.smooth_l1_loss(maps[:, 2:], way, reduction="none", beta=0.2)
    inside = nucleus * split
    return (
        entropy(maps[:, :1], nucleus, trust)
        + 3 * entropy(maps[:, 1:2], depth, split)
        + (astray * inside).sum() / (inside.sum() + 100)
        - dice
    )


def train(network, draw, steps):
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = 4e-3 * min((step + 1) / 150, 1 - step / steps)
        images, targets = (
            torch.from_numpy(np.stack(part)).permute(0, 3, 1, 2)
            for part in zip(*(draw() for _ in range(BATCH)), strict=True)
        )
        with torch.autocast("cpu", torch.bfloat16):
            maps = network(images)
        error = loss(maps.float().contiguous(), targets.contiguous())
        optimizer.zero_grad()
        error.backward()
        optimizer.step()
        if step % 500 == 0:
            print(f"step {step}, {time.process_time():.0f} CPU s, loss {error:.3f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="NAME.onnx; NAME.pt is written beside it")
    parser.add_argument("--nuinsseg", type=Path, required=True, help="holds images/ and masks/")
    parser.add_argument("--cric", type=Path, help="holds images/ and cells.csv; for smears")
    parser.add_argument("--start", type=Path, help="a .pt file to go on from")
    parser.add_argument("--steps", type=int, required=True)
    given = parser.parse_args()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    torch.manual_seed(0)
    random = np.random.default_rng(0)

    tissue = nuinsseg(given.nuinsseg, random)
    smears = cric(given.cric, random) if given.cric else []

    def draw():
        # Smears keep a little tissue, whose outlines people drew and whose nuclei touch.
        sources = smears if smears and random.random() < 0.9 else tissue
        return crop(sources[random.integers(len(sources))], random)

    network = UNet().to(memory_format=torch.channels_last)
    if given.start:
        network.load_state_dict(torch.load(given.start))
    train(network, draw, given.steps)
    torch.save(network.state_dict(), given.out.with_suffix(".pt"))
    torch.onnx.export(
        network.eval(),
        torch.zeros(1, 3, 64, 64),
        given.out,
        input_names=["image"],
        output_names=["maps"],
        dynamic_axes={"image": {2: "height", 3: "width"}},
        dynamo=False,
    )


if __name__ == "__main__":
    main()
