import pytest

from mtvton_core import TryOnError
from tests.figures import write_corpus
from training.data.corpus import Corpus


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
