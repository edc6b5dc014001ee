import pytest

from blendjax import InputError
from blendjax.cli import main
from blendjax.config import Network
from blendjax.data.toml_files import read_toml
from blendjax.recipes import configure, to_toml


def test_a_recipe_is_only_defaults():
    config = configure({"recipe": "paper", "merge": "log_div", "max-size": "2MB"})
    assert (config.blend.static, config.blend.merge) == ("glove.6B.300d", "log_div")
    assert (config.network.pooled, config.network.budget) == (False, 2_000_000)


def test_the_saved_settings_replay(tmp_path):
    config = configure({"recipe": "paper", "static": None, "text_column": ["a", "b"], "file": 'C:\\ü"x.csv'})
    (tmp_path / "config.toml").write_text(to_toml(config), encoding="utf-8-sig")
    assert configure(read_toml(tmp_path / "config.toml")) == config


@pytest.mark.parametrize(
    ("size", "count"), [("1MB", 1e6), ("1.5 mb", 1.5e6), ("500k", 5e5), ("1MiB", 2**20), ("9", 9)]
)
def test_sizes(size, count):
    assert Network(max_size=size).budget == count


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dims": 3}, "Did you mean dim"),
        ({"dim": "wide"}, "whole number"),
        ({"dim": True}, "whole number"),
        ({"merge": "plus"}, "log_div"),
        ({"stack": "cnn+gru"}, "'gru'"),
        ({"max_size": "1,5MB"}, "such as 1MB"),
        ({"shift": 0}, "--shift"),
        ({"alpha": 1.5}, "--alpha"),
        ({"angle": float("nan")}, "--angle"),
        ({"highpass_width": 0}, "--highpass-width"),
        ({"seeds": 0}, "--seeds"),
        ({"dropout": float("nan")}, "--dropout"),
        ({"draws": 3}, "--samples"),
        ({"stack": "none", "pooled": False}, "no network"),
    ],
)
def test_impossible_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        configure(settings)


@pytest.mark.parametrize(
    "flags", [["--text-column", "a", "b"], ["--text-column=a", "--json", "--text-column", "b"]]
)
def test_a_list_flag_may_be_repeated(flags, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("blendjax.cli.inspect._coverage", lambda examples: None)
    (tmp_path / "t.csv").write_text("a,b,label\nfirst one,second one,x\nthird one,fourth one,y\n")
    main(["inspect", str(tmp_path / "t.csv"), "--json", *flags])
    assert "first one\\nsecond one" in capsys.readouterr().out
