import torch

from mtvton_core.networks.seg_warper import DeformableWarp


def test_offsets_from_the_body_move_the_garments_features():
    warp = DeformableWarp(4).eval()
    with torch.no_grad():
        warp.kernel.weight.zero_()[:, :, 1, 1] = torch.eye(4)
        warp.kernel.bias.zero_()
        warp.steer.weight[0, 0, 1, 1] = 1  # the body's first channel is the downward offset
    garment, body = torch.rand(1, 4, 16, 12), torch.full((1, 4, 16, 12), 3.0)
    moved = warp(garment, body)
    assert torch.allclose(moved[:, :, :13], 0.5 * garment[:, :, 3:], atol=1e-4)
    assert (moved[:, :, 13:] == 0).all()
