"""What pretrained models say before any is loaded. tests/integration has the real ones."""

import sys

import pytest
from typer.testing import CliRunner

import malmoi
from malmoi.cli import app
from malmoi.models.embeddings.encoder import Encoder, resolve_revision


@pytest.mark.parametrize(
    "call", [malmoi.pretrained, resolve_revision, lambda name: Encoder(name, "")]
)
def test_a_missing_extra_is_named(call, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(malmoi.InputError, match=r"\[neural\]"):
        call(str(tmp_path))


@pytest.mark.parametrize("command", ["score", "next"])
def test_a_command_takes_a_build_or_a_model(command, sample, tmp_path):
    neither = CliRunner().invoke(app, [command])
    assert "or a model with --pretrained" in str(neither.exception)
    both = CliRunner().invoke(app, [command, str(sample.path), "--pretrained", str(tmp_path)])
    assert "is a build" in str(both.exception)
