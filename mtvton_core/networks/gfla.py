"""The cloth warper (4.3): global flows, local attention at two levels, and a generator."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..labels import Body, Part
from ..ops import attention_hidden, local_attention
from ..tensors import shares
from .blocks import (
    Context,
    Encoder,
    Network,
    Residual,
    Up,
    join,
    pixel_centres,
    smooth_shuffle,
    zero_conv,
)
from .flow import FlowNet, Flows, merge, sample

SHEEN = 0.08
"""Light scales colour plus this much, so that black cloth shows its folds too."""


def light_of(image: Tensor) -> Tensor:
    return (image + SHEEN).log()


def lit(image: Tensor, shading: Tensor) -> Tensor:
    """Colours from 0 to 1 under a shading, which is the log of a gain."""
    return (image + SHEEN) * shading.exp() - SHEEN


class LocalAttention(nn.Module):
    """Each place attends to the source patch that its flow points at, unless it is occluded."""

    def __init__(self, width: int, kernel: int, hidden: int = 32) -> None:
        super().__init__()
        self.source = nn.Conv2d(width, hidden, kernel)
        self.target = nn.Conv2d(width, hidden, kernel, bias=False)
        self.logits = nn.Conv2d(hidden, kernel * kernel, 1)
        self.occlusion = nn.Conv2d(width, 1, 3, padding=1)

    def forward(self, source: Tensor, target: Tensor, flow: Tensor) -> Tensor:
        half_size = flow.new_tensor([flow.shape[3], flow.shape[2]])[:, None, None] / 2
        moves = (flow - pixel_centres(flow)) * half_size
        hidden = attention_hidden(
            source, target, moves, self.source.weight, self.target.weight, self.source.bias
        )
        attended = local_attention(source, self.logits(F.leaky_relu(hidden, 0.1)), moves)
        return torch.lerp(target, attended.to(target.dtype), self.occlusion(target).sigmoid())


class Generator(nn.Module):
    """It makes the worn garment as light and shade on the flowed one, so colours cannot drift."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        half, quarter, eighth, top = widths
        self.source = Encoder(3, (16, quarter, eighth), stride=2)
        self.target = Encoder(3 + 1 + len(Part) + len(Body) + 3, widths)
        self.bottom = nn.Sequential(Residual(top), Context(top), Residual(top))
        self.ups = nn.ModuleList([Up(top, eighth), Up(eighth, quarter), Up(quarter, half)])
        self.attentions = nn.ModuleList([LocalAttention(eighth, 3), LocalAttention(quarter, 5)])
        self.blends = nn.ModuleList([Residual(eighth), Residual(quarter)])
        self.head = zero_conv(half, 4 * 3)

    def forward(
        self, product: Tensor, worn: Tensor, body: Tensor, turn: Tensor, hair: Tensor, flows: Flows
    ) -> Tensor:
        """The shading, B x 3 x H x W. `hair` is where hair lies in front and casts a shadow."""
        height, width = worn.shape[1:]
        eighth = merge(flows, flows.coarse, worn, (height // 8, width // 8))
        quarter = merge(flows, flows.fine, worn, (height // 4, width // 4))
        colour = sample(F.avg_pool2d(product, 16), quarter)
        colour = F.interpolate(2 * colour - 1, scale_factor=2)
        maps = (
            shares(worn, len(Part), 2),
            shares(body, len(Body), 2),
            F.avg_pool2d(hair[:, None].float(), 2),
        )
        sources = self.source(2 * product - 1)
        turned = 4 * turn.view(-1, 1, 1, 1) * maps[1][:, Body.TORSO, None]
        targets = self.target(join(*maps, colour, pixel_centres(colour), turned))
        x = self.bottom(targets[3])
        levels = zip(
            (2, 1), (eighth, quarter), self.ups, self.attentions, self.blends, strict=False
        )
        for level, flow, up, attention, blend in levels:
            x = blend(attention(sources[level], up(x, targets[level]), flow))
        return 0.25 * smooth_shuffle(self.head(self.ups[2](x, targets[0])))


class ClothWarperNet(Network):
    name = "gfla_cloth_warper"

    def __init__(
        self, flow_widths: Sequence[int] = (48, 64, 80), widths: Sequence[int] = (32, 48, 96, 128)
    ) -> None:
        super().__init__(flow_widths=list(flow_widths), widths=list(widths))
        self.flow = FlowNet(flow_widths)
        self.generator = Generator(widths)

    def forward(
        self,
        product: Tensor,
        parts: Tensor,
        laid_flat: Tensor,
        worn: Tensor,
        body: Tensor,
        turn: Tensor,
        hair: Tensor,
    ) -> tuple[Flows, Tensor]:
        flows = self.flow(parts, worn, body, turn, laid_flat)
        return flows, self.generator(product, worn, body, turn, hair, flows)
