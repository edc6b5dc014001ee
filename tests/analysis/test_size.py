import json
import lzma
import shlex
import sys

import pytest

from blendjax.cli import main


def python(code):
    return shlex.join([sys.executable, "-S", "-c", code])


def test_another_tool_is_measured_with_its_children(tmp_path, capsys):
    (tmp_path / "deep").mkdir()
    contents = {"a.bin": bytes(range(256)) * 99, "deep/b.txt": b"weights " * 500}
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    child = "import time; held = b'x' * 100_000_000; time.sleep(0.5)"
    command = python(f"import subprocess, sys; subprocess.run([sys.executable, '-S', '-c', {child!r}])")
    main(
        [
            "measure",
            "--command",
            command,
            "--files",
            str(tmp_path),
            f"{tmp_path}/a.bin",
            "--rows",
            "9",
            "--json",
        ]
    )
    cost, joined = json.loads(capsys.readouterr().out), b"".join(contents.values())
    assert 100e6 < cost["memory_peak_bytes"] < 150e6
    assert 0 < cost["memory_mean_bytes"] < cost["memory_peak_bytes"]
    assert (cost["disk_bytes"], cost["xz_bytes"]) == (len(joined), len(lzma.compress(joined)))
    assert cost["rows_per_second"] == 9 / cost["seconds"]
    assert cost["energy"]["cpu"]["joules"] > 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--command", python("import sys; sys.exit('no licence')"), "--files", __file__], "no licence"),
        (["--command", "./no-such-tool", "--files", __file__], "Cannot run './no-such-tool'"),
        (["--command", "tool 'open", "--files", __file__], "Check its quotes"),
        (["--command", python("pass"), "--files", "no-such-file"], "no file at no-such-file"),
        (["--command", python("pass")], "both --command and --files"),
        (["model.bjx"], "MODEL FILE"),
    ],
)
def test_mistakes_are_explained(arguments, message, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["measure", *arguments])
    assert message in capsys.readouterr().err
