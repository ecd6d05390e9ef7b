"""Damage to the model cache, with a stand-in for the slow conversion."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from linkage.errors import StorageError, UnavailableError
from linkage.models.conversions import NETWORK, TOKENIZER, Conversion
from linkage.models.spec import ModelSpec
from linkage.storage.files import read_json, write_json

CONTENT = '["weights"]'


@pytest.fixture
def conversion(tmp_path, monkeypatch):
    tokenizer = SimpleNamespace(backend_tokenizer=SimpleNamespace(to_str=lambda: CONTENT))
    network = SimpleNamespace(tokenizer=tokenizer, weights_digest=lambda: "hash")
    monkeypatch.setattr("linkage.models.loading.load", lambda _: network)
    monkeypatch.setattr("linkage.models.export.export", lambda _, path: path.write_text(CONTENT))
    made = Conversion(ModelSpec("made-up", "encoder"), tmp_path)
    assert made.weights() == "hash"
    return made


def go_offline(monkeypatch):
    def load(_):
        raise UnavailableError("No connection.")

    monkeypatch.setattr("linkage.models.loading.load", load)


def loaded(conversion, name):
    return conversion.load(name, lambda path: read_json(Path(path)))


@pytest.mark.parametrize("name", [NETWORK, TOKENIZER, "model.json"])
@pytest.mark.parametrize("damaged", ['["wei', '["0000000"]', None], ids=["cut short", "zeroed", "deleted"])
def test_a_damaged_file_is_made_again(conversion, tmp_path, name, damaged):
    (tmp_path / name).write_text(damaged) if damaged else (tmp_path / name).unlink()
    assert [loaded(conversion, file) for file in (NETWORK, TOKENIZER)] == [["weights"]] * 2


def test_a_conversion_works_offline_until_it_is_damaged(conversion, tmp_path, monkeypatch):
    write_json(tmp_path / "model.json", {"weights": read_json(tmp_path / "model.json")["weights"]})
    go_offline(monkeypatch)
    assert loaded(conversion, NETWORK) == ["weights"]
    (tmp_path / NETWORK).write_text('["wei')
    with pytest.raises(StorageError, match="Copy that folder"):
        loaded(conversion, NETWORK)
