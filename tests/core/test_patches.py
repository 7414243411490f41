import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from mtvton_core.networks.dinov2 import GRID
from mtvton_core.networks.parsers import SIZE
from mtvton_core.patches import off_the_backdrop, stand_ins
from tests.figures import figure

OWN = np.arange(GRID[0] * GRID[1]).reshape(GRID)


@given(st.integers(0, 12), st.integers(0, 9), st.integers(1, 12), st.integers(1, 9))
def test_the_subject_is_encoded_itself_and_stands_in_for_nothing(row, column, rows, columns):
    subject = np.zeros(GRID, bool)
    subject[row : row + rows, column : column + columns] = True
    chosen = stand_ins(subject.repeat(16, 0).repeat(16, 1)).reshape(GRID)
    assert np.array_equal(chosen[subject], OWN[subject])
    assert not subject.ravel()[chosen[~subject]].any()
    assert np.array_equal(chosen.ravel()[chosen], chosen)
    assert len(np.unique(chosen)) < 0.6 * OWN.size


def test_cloth_of_the_backdrops_colour_is_encoded_where_an_outline_rings_it():
    view = np.full((*SIZE[::-1], 3), 246, np.uint8)
    view[48:336, 48:240] = 243
    view[52:332, 52:236] = 246
    chosen = stand_ins(off_the_backdrop(view)).reshape(GRID)
    assert np.array_equal(chosen[3:21, 3:15], OWN[3:21, 3:15])


def test_every_patch_of_a_snapshot_is_encoded():
    view = np.random.default_rng(0).integers(120, 130, (*SIZE[::-1], 3), np.uint8)
    assert np.array_equal(stand_ins(off_the_backdrop(view)), OWN.ravel())


def test_stand_ins_hardly_change_the_subjects_tokens(try_on):
    models, view = try_on.models, np.pad(figure(0).product, ((128,), (96,), (0,)), "edge")
    chosen = stand_ins(off_the_backdrop(view))
    whole = models.run(models.encoder, view)[0, 1:].float()
    quick = models.run(models.encoder, view, torch.from_numpy(chosen))[0, 1:].float()
    subject = off_the_backdrop(view)[16::32, 16::32].ravel()
    assert len(np.unique(chosen)) < 0.6 * OWN.size
    assert torch.cosine_similarity(whole, quick)[subject].mean() > 0.95
