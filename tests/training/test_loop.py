import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from mtvton_core import TryOnError
from mtvton_core.checkpoints import SHIPPED, load_network
from mtvton_core.networks.seg_warper import SegWarperNet
from tests.figures import write_corpus
from training.batches import reused
from training.cli import main
from training.loop import Length, Trainer
from training.tasks import TASKS
from training.tasks.base import Setup

CPU = torch.device("cpu")


@pytest.fixture
def trainer_in(tmp_path):
    corpus = write_corpus(tmp_path / "data", tmp_path)
    task = TASKS["seg-warper"](Setup(corpus, tmp_path, CPU))
    task.batch_size = 2

    def make(name):
        (tmp_path / name).mkdir(exist_ok=True)
        torch.manual_seed(0)
        return Trainer(task, SegWarperNet((8, 8, 16, 16)), tmp_path / name, CPU)

    return make


def test_the_critic_learns_from_judging_alone(trainer_in):
    trainer = trainer_in("a")
    losses = trainer.objective(trainer.batches[0], 0)
    for loss, learning in (("fooling", "network"), ("judging", "critic")):
        trainer.objective.zero_grad()
        losses[loss].backward()
        parameters = trainer.objective.named_parameters()
        assert {name.split(".")[0] for name, p in parameters if p.grad is not None} == {learning}


def test_a_damaged_state_is_refused_and_kept(trainer_in):
    path = trainer_in("a").state_file
    path.write_bytes(b"not a state")
    with pytest.raises(TryOnError, match=r"default\.state is damaged"):
        trainer_in("a")
    assert path.read_bytes() == b"not a state"


def test_a_nan_stops_the_run_and_keeps_the_last_checkpoint(trainer_in):
    trainer = trainer_in("a")
    path = trainer.train(Length(steps=1))
    good = path.read_bytes()
    trainer.network.head.bias.data.fill_(torch.nan)
    with pytest.raises(TryOnError, match="loss became nan"):
        trainer.train(Length(minutes=1))
    assert path.read_bytes() == good


def test_the_command_fine_tunes_the_shipped_weights(tmp_path, capsys):
    write_corpus(tmp_path / "data", tmp_path / "run")
    for kind in ("people", "garments"):
        (tmp_path / "run" / "labels" / f"{kind}.done").touch()
    places = ["--data", str(tmp_path / "data"), "--out", str(tmp_path / "run"), "--device", "cpu"]
    assert main(["train", "seg-warper", "--minutes", "0.01", "--init", *places]) == 0
    log = capsys.readouterr().out
    assert "held out: parts" in log and "samples a second" in log
    curves = EventAccumulator(str(tmp_path / "run/tensorboard/seg_warper.default")).Reload().Tags()
    assert {"train/parts", "held_out/iou", "speed/samples_a_second"} <= set(curves["scalars"])
    assert curves["images"] == ["held_out"]
    tuned, shipped = (
        load_network(SegWarperNet, f).head.weight for f in (tmp_path / "run", SHIPPED)
    )
    assert 0 < (tuned - shipped).abs().max() < 0.02
    assert (tmp_path / "run" / "seg_warper.png").exists()


def test_a_folder_without_photos_is_refused(tmp_path, capsys):
    places = ["--data", str(tmp_path), "--out", str(tmp_path / "run")]
    assert main(["train", "seg-warper", "--minutes", "1", *places]) == 1
    assert "holds no photos" in capsys.readouterr().err


@pytest.mark.parametrize("times", [1, 3])
def test_every_batch_is_used_in_turn_and_only_earlier_ones_are_reused(times):
    batches = ({"number": torch.tensor(number)} for number in range(20))
    used = [int(batch["number"]) for batch in reused(batches, times, CPU)]
    assert used[::times] == list(range(20))
    assert all(number <= step // times for step, number in enumerate(used))
