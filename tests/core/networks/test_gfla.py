import torch
import torch.nn.functional as F

from mtvton_core.networks.blocks import pixel_centres
from mtvton_core.networks.gfla import LocalAttention


def test_the_attention_block_at_one_place_computed_by_hand():
    torch.manual_seed(0)
    block, (source, target) = LocalAttention(4, 3, hidden=5), torch.randn(2, 1, 4, 10, 8)
    flow = pixel_centres(target) + torch.tensor([2 * 2 / 8, -2 / 10]).view(1, 2, 1, 1)
    theirs, ours = (
        source[0, :, 3:6, 4:7],
        target[0, :, 4:7, 2:5],
    )  # about (3, 5) + (2, -1), and (3, 5)
    hidden = (block.source.weight * theirs + block.target.weight * ours).sum((1, 2, 3))
    logits = block.logits.weight[..., 0, 0] @ F.leaky_relu(hidden + block.source.bias, 0.1)
    attended = theirs.flatten(1) @ (logits + block.logits.bias).softmax(0)
    mask = ((block.occlusion.weight * ours).sum() + block.occlusion.bias).sigmoid()
    expected = (1 - mask) * ours[:, 1, 1] + mask * attended
    assert torch.allclose(block(source, target, flow)[0, :, 5, 3], expected, atol=1e-5)
