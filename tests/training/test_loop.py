import pytest
import torch

from mtvton_core import TryOnError
from mtvton_core.checkpoints import SHIPPED, load_network
from mtvton_core.networks.seg_warper import SegWarperNet
from tests.figures import write_corpus
from training.cli import main
from training.loop import Trainer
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


def test_a_resumed_run_ends_where_an_unbroken_one_does(trainer_in):
    unbroken, first = trainer_in("a"), trainer_in("b")
    for step in range(4):
        unbroken.step(step / 4)
    for step in range(2):
        first.step(step / 4)
    first.state.save(first.state_file)
    second = trainer_in("b")
    for step in range(2, 4):
        second.step(step / 4)
    torch.testing.assert_close(
        second.state.modules.state_dict(), unbroken.state.modules.state_dict()
    )


def test_a_nan_stops_the_run_and_keeps_the_last_checkpoint(trainer_in):
    trainer = trainer_in("a")
    path = trainer.train(0.001)
    good = path.read_bytes()
    trainer.network.head.bias.data.fill_(torch.nan)
    with pytest.raises(TryOnError, match="loss became nan"):
        trainer.train(1)
    assert path.read_bytes() == good


def test_the_command_fine_tunes_the_shipped_weights(tmp_path, capsys):
    write_corpus(tmp_path / "data", tmp_path / "run")
    for kind in ("people", "garments"):
        (tmp_path / "run" / "labels" / f"{kind}.done").touch()
    places = ["--data", str(tmp_path / "data"), "--out", str(tmp_path / "run"), "--device", "cpu"]
    assert main(["train", "seg-warper", "--minutes", "0.01", "--init", *places]) == 0
    assert "held out: parts" in capsys.readouterr().out
    tuned, shipped = (
        load_network(SegWarperNet, f).head.weight for f in (tmp_path / "run", SHIPPED)
    )
    assert 0 < (tuned - shipped).abs().max() < 0.02
    assert (tmp_path / "run" / "seg_warper.png").exists()


def test_a_folder_without_photos_is_refused(tmp_path, capsys):
    places = ["--data", str(tmp_path), "--out", str(tmp_path / "run")]
    assert main(["train", "seg-warper", "--minutes", "1", *places]) == 1
    assert "holds no photos" in capsys.readouterr().err
