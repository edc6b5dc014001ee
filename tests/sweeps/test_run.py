import csv
import logging
import os
import shutil
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import dask
import pytest
import tomli_w
from distributed import LocalCluster

from blendjax.cli import main
from blendjax.errors import InputError
from blendjax.sweeps import executors
from blendjax.sweeps.grid import read_sweep
from blendjax.sweeps.run import run

HOSTILE = "=<script>alert($1$)</script>"
CASES = [{"name": "plain"}, {"name": HOSTILE, "merge": "add"}, {"name": "wild", "learning_rate": 1e37}]


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def untimed(out):
    timed = ("seconds", "joules")
    return [
        {name: value for name, value in row.items() if not any(word in name for word in timed)}
        for row in rows(out / "results.csv")
    ]


def stamps(out):
    return {path.name: path.stat().st_mtime_ns for path in (out / "trials").iterdir()}


@contextmanager
def here():
    """An executor that spares the tests a new process."""
    with ThreadPoolExecutor(1) as pool:
        yield executors.Executor(pool.submit, 1)


@pytest.fixture(scope="module")
def finished(tmp_path_factory, fixed):
    """A sweep file, and beside it the folder that the command made."""
    folder = tmp_path_factory.mktemp("sweep")
    (folder / "a.toml").write_text(tomli_w.dumps({"title": HOSTILE, "fixed": fixed, "grid": {"case": CASES}}))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        # The command points the package's logger at this test's standard error.
        for name in ("handlers", "propagate"):
            patch.setattr(logger := logging.getLogger("blendjax"), name, getattr(logger, name))
        main(["sweep", "a.toml"])
    return folder / "a.toml", folder / "runs" / "a"


def test_every_draw_and_seed_has_a_row_and_divergence_has_no_figures(finished):
    runs, (plain, _, wild) = (rows(finished[1] / name) for name in ("results.csv", "summary.csv"))
    assert [(row["draw"], row["seed"]) for row in runs] == [(d, s) for d in "01" for s in "01"] * 3
    assert [row["status"] for row in runs] == ["ok"] * 8 + ["diverged"] * 4
    assert all(value for row in runs[:8] for name, value in row.items() if name != "message")
    assert sum(float(runs[0][region]) for region in ("easy", "ambiguous", "hard")) == pytest.approx(1, 1e-4)
    mean = sum(float(row["accuracy"]) for row in runs[:4]) / 4
    assert float(plain["accuracy"]) == pytest.approx(mean, 1e-4) and mean > 0.7
    assert (wild["runs"], wild["diverged"], wild["accuracy"], runs[-1]["accuracy"]) == ("0", "4", "", "")


def test_maps_hold_the_rows_behind_the_first_runs_shares(finished):
    mapped = [row for row in rows(finished[1] / "maps.csv") if row["cell"] == "plain"]
    easy = [float(row["confidence"]) >= 0.5 and float(row["variability"]) < 0.2 for row in mapped]
    assert len(easy) == 96
    assert sum(easy) / 96 == pytest.approx(float(rows(finished[1] / "results.csv")[0]["easy"]), 1e-4)


def test_names_stay_text(finished):
    page = (finished[1] / "report.html").read_text(encoding="utf-8")
    assert "<script" not in page and "&lt;script&gt;" in page
    assert page.count('src="data:image/svg') == page.count("src=") == 3
    assert rows(finished[1] / "summary.csv")[1]["case"] == f"'{HOSTILE}"


def test_resumed_equals_uninterrupted(finished, tmp_path):
    out = shutil.copytree(finished[1], tmp_path / "out")
    for name in list(stamps(out))[:2]:
        (out / "trials" / name).unlink()
    kept = stamps(out)
    run(read_sweep(finished[0]), out, here())
    assert untimed(out) == untimed(finished[1])
    assert kept.items() < stamps(out).items()


def test_nothing_is_overwritten_unasked(finished, fixed, sweep_of, tmp_path):
    out = shutil.copytree(finished[1], tmp_path / "out")
    fewer, before = sweep_of(fixed=fixed, grid={"case": CASES[:1]}), stamps(out)
    with pytest.raises(InputError, match="4 of the 6 trials"):
        run(fewer, out, here())
    with pytest.raises(InputError, match="not a sweep's"):
        run(fewer, tmp_path, here(), overwrite=True)
    assert stamps(out) == before
    run(fewer, out, here(), overwrite=True)
    assert untimed(out) == untimed(finished[1])[:4] and stamps(out).items() < before.items()


def test_a_failed_cell_is_marked_and_tried_again(fixed, sweep_of, tmp_path):
    broken = shutil.copytree(fixed["teacher"], tmp_path / "broken")
    (broken / "model.safetensors").write_bytes(b"cut short")
    sweep = sweep_of(fixed=fixed | {"draws": 1}, grid={"teacher": [str(broken), fixed["teacher"]]})
    assert run(sweep, tmp_path / "out", here()).failed == 1
    runs = rows(tmp_path / "out" / "results.csv")
    assert [row["status"] for row in runs] == ["failed"] * 2 + ["ok"] * 2
    assert "broken" in runs[0]["message"] and len(stamps(tmp_path / "out")) == 1


def test_a_cell_scores_as_the_same_run_does(fixed, sweep_of, tmp_path):
    from blendjax.analysis import metrics
    from blendjax.analysis.energy import Meter
    from blendjax.runs.classifying import observe, posed
    from blendjax.runs.inputs import read_inputs
    from blendjax.training.checkpoints import Checkpoints
    from blendjax.training.trainer import Trainer

    sweep = sweep_of(fixed=fixed | {"draws": 1, "dev_rows": "", "test": ""})
    run(sweep, tmp_path / "out", here())
    config = sweep.cells[0].config
    inputs = read_inputs(config)
    _, record = observe(config, inputs, posed(config, inputs), Trainer(Checkpoints()), Meter())
    expected = [metrics.log_loss(record.scored.truth(record.classes), each) for each in record.probabilities]
    runs = rows(tmp_path / "out" / "results.csv")
    assert [float(row["log_loss"]) for row in runs] == pytest.approx(expected, 1e-4)
    assert runs[0]["scored_on"] == "cross-validation"


def test_a_local_process_that_dies_fails_only_its_task():
    with executors.local(1) as executor:
        # The first signal is harmless, and the second is not.
        done = executor.completed(signal.raise_signal, [signal.SIGCONT, signal.SIGKILL, signal.SIGCONT])
        assert [bool(future.exception()) for _, future in done] == [False, True, False]


def test_a_scheduler_that_does_not_answer_is_named():
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "200ms"}):
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match=f"{address} cannot be reached"), executors.cluster(address):
            pass


def test_a_cluster_that_loses_a_worker_gives_the_same_results(finished, fixed, sweep_of, tmp_path):
    # The files of rows go as soon as the client has read them, so workers can only have been sent them.
    folder, out = shutil.copytree(Path(fixed["file"]).parent, tmp_path / "rows"), tmp_path / "out"
    files = {"file": str(folder / "train.csv"), "test": str(folder / "test.csv")}
    sweep, lost = sweep_of(fixed=fixed | files, grid={"case": CASES}), []
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard": False}}

    @contextmanager
    def remote():
        shutil.rmtree(folder)
        with executors.cluster(cluster.scheduler_address) as executor:
            yield executor

    def kill_a_busy_worker():
        deadline = time.monotonic() + 600
        while not lost and time.monotonic() < deadline:
            busy = [worker for worker in list(cluster.scheduler.workers.values()) if worker.processing]
            if busy and any(out.glob("trials/[!.]*")):
                (nanny,) = (
                    each for each in cluster.workers.values() if each.worker_address == busy[0].address
                )
                os.kill(nanny.pid, signal.SIGKILL)
                lost.append(busy[0].address)
            time.sleep(0.005)

    with LocalCluster(n_workers=2, threads_per_worker=1, memory_limit=0, **options) as cluster:
        threading.Thread(target=kill_a_busy_worker, daemon=True).start()
        assert run(sweep, out, remote()).failed == 0
        assert lost and lost[0] not in cluster.scheduler.workers
    assert untimed(out) == untimed(finished[1])
