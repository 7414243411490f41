import torch
from torch import nn

from training.optimisers import Muon, optimisers_for


def test_every_parameter_is_moved_and_a_kernels_update_is_nearly_orthogonal():
    torch.manual_seed(0)
    network = nn.Sequential(nn.Conv2d(3, 32, 3), nn.Conv2d(32, 24, 3), nn.Conv2d(24, 2, 1))
    network.to(memory_format=torch.channels_last)
    before = [parameter.detach().clone() for parameter in network.parameters()]
    optimisers = optimisers_for("network", network, (0.9, 0.99), muon=True)
    network(torch.randn(8, 3, 12, 12)).square().sum().backward()
    for optimiser in optimisers.values():
        optimiser.step()
    steps = [now.detach() - old for now, old in zip(network.parameters(), before, strict=True)]
    assert all(step.any() for step in steps)
    sizes = torch.linalg.svdvals(steps[2].flatten(1))
    assert sizes[1] > 0.5 * sizes[0] and sizes[-1] < 0.5 * sizes[0]  # the gradient has rank 2


def test_the_steps_are_those_of_torchs_muon():
    torch.manual_seed(0)
    ours, theirs = (torch.zeros(40, 30, requires_grad=True) for _ in range(2))
    settings = {"momentum": 0.9, "weight_decay": 0.03, "adjust_lr_fn": "match_rms_adamw"}
    optimisers = Muon([ours], 0.9), torch.optim.Muon([theirs], **settings)
    for _ in range(3):
        ours.grad = theirs.grad = torch.randn_like(ours)
        for optimiser in optimisers:
            optimiser.step()
    assert (ours - theirs).norm() < 0.06 * theirs.norm()
