"""Real processes, real signals."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from blendjax.cli import main

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")


def test_a_run_that_is_interrupted_and_then_killed_resumes_to_the_same_result(
    files, teacher, tmp_path, capsys
):
    data, out = Path(shutil.copy(files["train"], tmp_path)), tmp_path / "cut"
    flags = [str(data), "--seeds", "2", "--stack", "cnn+lstm", "--epochs", "12", "--teacher", teacher]
    main(["train", *flags, "--out", str(tmp_path / "whole")])
    for stage, sent, code in ((1, signal.SIGINT, 130), (4, signal.SIGKILL, -9)):
        command = [sys.executable, "-m", "blendjax.train", *flags, "--out", out, "--resume"]
        with subprocess.Popen(
            command,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as child:
            while not (out / "checkpoints" / f"stage-{stage}").exists() and child.poll() is None:
                time.sleep(0.005)
            child.send_signal(sent)
            assert "Traceback" not in child.communicate()[1]
        assert child.returncode == code and not (out / "model.bjx").exists()

    original = data.read_text()
    for text, more, message in (
        (original + "fine,good\n", [], "training rows"),
        (original, ["--seed", "1"], "--seed"),
    ):
        data.write_text(text)
        with pytest.raises(SystemExit, match="2"):
            main(["train", *flags, "--out", str(out), "--resume", *more])
        assert message in capsys.readouterr().err

    main(["train", "--out", str(out), "--resume"])
    for name in ("model.bjx", "cartography.csv"):
        assert (out / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()
    cut, whole = (json.loads((folder / "report.json").read_text()) for folder in (out, tmp_path / "whole"))
    assert cut["seeds"] == whole["seeds"]


def test_a_write_that_fails_as_on_a_full_disk_keeps_the_old_run(train, files, teacher):
    train("--out", "r", "--seeds", 1)
    before = Path("r/model.bjx").read_bytes()
    limited = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000));"
        "from blendjax.cli import main; main(sys.argv[1:])"
    )
    flags = ["train", files["train"], "--stack", "none", "--seed", "1", "--out", "r", "--teacher", teacher]
    failed = subprocess.run(
        [sys.executable, "-c", limited, *flags, "--overwrite"], capture_output=True, text=True
    )
    assert failed.returncode == 2 and "Traceback" not in failed.stderr
    assert Path("r/model.bjx").read_bytes() == before
    main([*flags, "--resume"])
    assert Path("r/model.bjx").read_bytes() != before
