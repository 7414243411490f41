import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from mtvton_core import TryOnError
from mtvton_core.images import write_picture
from tests.figures import write_corpus
from training.data.corpus import Corpus
from training.data.split import JOINT, Sampler, held_out


def test_a_pair_is_an_inner_top_unless_the_table_says_otherwise(tmp_path):
    write_corpus(tmp_path, tmp_path)
    (tmp_path / "viton-hd/train").rename(tmp_path / "pairs")
    (tmp_path / "pairs/categories.csv").write_text("name,category\n00001_00,dress\n00002_00,hat\n")
    corpus = Corpus(tmp_path, tmp_path / "labels")
    assert [corpus.category(name) for name in corpus.names("product")[:2]] == ["inner", "dress"]
    with pytest.raises(TryOnError, match="00002_00 'hat'"):
        corpus.category("00002_00")


def test_keypoints_may_be_missing_or_of_nobody(tmp_path):
    corpus = write_corpus(tmp_path, tmp_path)
    corpus.keypoints_file("00001_00").unlink()
    corpus.keypoints_file("00002_00").write_text('{"people": []}')
    assert [corpus.has_keypoints(name) for name in corpus.names("studio")] == [True, False, False]


def test_labels_come_from_the_data_set_then_the_run_then_the_prepared_folder(tmp_path):
    prepared = write_corpus(tmp_path, tmp_path)
    corpus, name = Corpus(tmp_path, tmp_path / "run/labels"), "00000_00"
    parts = prepared.label("parts", "product", name)
    assert (corpus.label("parts", "product", name) == parts).all()
    corpus.write_label("parts", "product", name, parts * 0)
    assert not corpus.label("parts", "product", name).any()
    write_picture(Image.fromarray(parts * 0 + 1), corpus.published_file("parts", name))
    assert corpus.label("parts", "product", name).all()


@given(st.text("ab_0", min_size=1), st.text())
def test_pairs_of_one_photo_are_on_one_side_of_the_split(photo, item):
    assert held_out(f"{photo}{JOINT}{item}") == held_out(photo)


def test_a_stage_with_nothing_to_train_on_says_so():
    for names in ([], [name for name in map(str, range(99)) if held_out(name)]):
        with pytest.raises(TryOnError, match="nothing to train on"):
            Sampler(names)
