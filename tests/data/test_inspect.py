import json

import huggingface_hub.constants
import pytest

from blendjax.cli import main


@pytest.fixture(autouse=True)
def no_teacher(monkeypatch, tmp_path):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)


def test_json_says_what_was_read(save, capsys):
    train = save("review,mood\ngood stuff,up\nbad,down\n,up\ngreat,up\n")
    main(["inspect", str(train), "--json", "--test", str(save("mood,review\nUP,great\nflat,meh\n"))])
    summary = json.loads(capsys.readouterr().out)
    assert (summary["rows"], summary["text_columns"], summary["label_column"]) == (3, ["review"], "mood")
    assert summary["labels"] == {"up": 2, "down": 1}
    assert summary["skipped"] == [{"line": 4, "reason": "has no text"}]
    assert summary["test"]["labels"] == {"flat": 1, "up": 1}
    assert summary["coverage"] is None
    assert any("also occurs in training" in note for note in summary["notes"])


def test_the_terminal_gets_no_control_characters(save, capsys):
    main(["inspect", str(save("text,label\n\x1b[2Jwiped,\x1b[31mred\nfine,\x1b[31mred\n"))])
    shown = capsys.readouterr().out
    assert "\x1b" not in shown
    assert "only one class" in shown


def test_a_mistake_exits_with_2(tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["inspect", str(tmp_path / "missing.csv")])
    assert "There is no file" in capsys.readouterr().err
