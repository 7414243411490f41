import math

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.networks.blocks import pixel_centres
from training import losses, warp_losses
from training.data.shading import real_shading
from training.tasks.gfla_cloth_warper import RECIPES

IDENTITY = pixel_centres(torch.zeros(1, 1, 8, 6))


@given(st.integers(0, 999))
def test_cross_entropy_is_the_usual_one_on_exact_labels(seed):
    torch.manual_seed(seed)
    logits, labels = torch.randn(2, 5, 3, 4), torch.randint(5, (2, 3, 4))
    expected = F.cross_entropy(logits, labels).item()
    assert losses.cross_entropy(logits, 1 << labels) == pytest.approx(expected, rel=1e-4)


def test_cross_entropy_leaves_open_what_the_labels_leave_open():
    logits = torch.tensor([[0.1, 0.2, 0.7]]).log()
    assert losses.cross_entropy(logits, torch.tensor([0b011])) == pytest.approx(-math.log(0.3))
    assert losses.cross_entropy(logits, torch.tensor([0xFFFF])) == pytest.approx(0, abs=1e-6)


def test_least_squares_adversarial_terms():
    real, fake = torch.tensor([1.0, 0.5]), torch.tensor([0.0, 0.4])
    assert losses.fooling_loss(fake) == pytest.approx((1 + 0.36) / 2)
    assert losses.judging_loss(real, fake) == pytest.approx((0.125 + 0.08) / 2)


def test_the_paper_preset_has_the_weights_of_eq_6_and_nothing_else():
    assert list(vars(RECIPES["paper"]).values())[:10] == [5, 0.0025, 5, 2, 10, 10, 0, 0, 0, False]


def test_sampling_correctness_against_a_loop():
    torch.manual_seed(0)
    source, target = torch.rand(2, 1, 7, 8, 6)
    terms = []
    for y in range(8):
        for x in range(6):
            cosines = F.cosine_similarity(source[0], target[0, :, y, x, None, None], 0)
            terms.append(math.exp(-cosines[y, 5 - x] / cosines.max()) - math.exp(-1))
    mirrored, mask = IDENTITY.flip(3), torch.ones(1, 1, 8, 6)
    got = warp_losses.sampling_correctness(source, target, mirrored, mask)
    assert got == pytest.approx(np.mean(terms), abs=1e-5)
    assert warp_losses.sampling_correctness(source, source.flip(3), mirrored, mask) < 1e-5


@given(st.integers(0, 999), st.sampled_from([3, 5]))
def test_affine_regularisation_is_the_residual_of_a_least_squares_fit(seed, k):
    torch.manual_seed(seed)
    flow = torch.randn(1, 2, 8, 6)
    window = (flow[0, :, 1 : 1 + k, :k] * torch.tensor([3, 4]).view(2, 1, 1)).flatten(1).T.numpy()
    design = np.column_stack([*np.indices((k, k)).reshape(2, -1), np.ones(k * k)])
    expected = np.linalg.lstsq(design, window, rcond=None)[1].sum()
    assert warp_losses.affine_regularisation(flow, k)[0, 0, 1, 0] == pytest.approx(
        expected, rel=1e-3
    )


def test_perceptual_and_style_terms():
    ours = [torch.tensor([[1.0, 2.0], [0.0, 1.0]]).view(1, 2, 1, 2)]
    assert warp_losses.perceptual(ours * 2, [torch.zeros(1, 2, 1, 2)] * 2) == 2
    assert warp_losses.style(ours, [torch.zeros(1, 2, 1, 2)]) == pytest.approx(
        (5 + 2 + 2 + 1) / 4 / 4
    )
    assert warp_losses.style(ours, [ours[0].flip(3)]) == 0


def test_distortion_allows_scaling_but_not_squashing():
    assert warp_losses.distortion(1.7 * IDENTITY).max() < 1e-6
    assert warp_losses.distortion(IDENTITY * torch.tensor([1, 2]).view(2, 1, 1)).min() > 0.09


def test_the_aligned_target_keeps_folds_but_not_a_misplaced_print():
    flowed, seen = torch.full((1, 3, 128, 96), 0.5), torch.ones(1, 1, 128, 96)
    photo = flowed.clone()
    flowed[..., 20:28, 20:28] = photo[..., 24:32, 24:32] = 0.05
    photo[..., 100:104, :] *= 0.7
    shading = real_shading(photo, flowed, seen)[0, 0]
    assert shading[16:34, 16:34].abs().max() < 0.08
    assert shading[102, 48] < -0.25
