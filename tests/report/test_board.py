import json
import threading
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pytest
from pytest import approx

from blendjax.report.run import write

pytestmark = pytest.mark.filterwarnings("ignore:::tensorboard")


@pytest.fixture(scope="module")
def served(make_record, tmp_path_factory):
    """Two runs, and a way to ask a TensorBoard on loopback about them."""
    from tensorboard import default, program

    runs = tmp_path_factory.mktemp("runs")
    record = make_record(seeds=2, tokens=["a\tb\nc", "text", "number", " "])
    write(record, runs / "a")
    write(make_record(seeds=1, settings={**record.settings, "dim": 16}), runs / "b")
    board = program.TensorBoard(default.get_plugins())
    # With no reloading, the server has read every file by the time that it answers.
    board.configure(
        logdir=str(runs),
        host="127.0.0.1",
        port=0,
        load_fast="false",
        reload_interval=0,
        reload_task="blocking",
    )
    server = board._make_server()  # `launch` gives no way to stop it.
    threading.Thread(target=server.serve_forever).start()

    def ask(route, **query):
        address = f"http://127.0.0.1:{server.server_port}/data/plugin/{route}?{urlencode(query)}"
        with build_opener(ProxyHandler({})).open(address) as response:
            return response.read()

    yield record, ask
    server.shutdown()


def test_curves_of_each_seed_and_their_mean(served):
    record, ask = served
    curves = record.curves["pooled/loss"]
    for run, expected in {"seed-0": curves[0], "seed-1": curves[1], "mean": curves.mean(axis=0)}.items():
        points = json.loads(ask("scalars/scalars", run=f"a/tensorboard/{run}", tag="pooled/loss"))
        assert [value for _, _, value in points] == approx(expected)


def test_settings_are_listed_across_runs(served):
    request = json.dumps({"allowedStatuses": ["STATUS_UNKNOWN"], "sliceSize": 9})
    groups = json.loads(served[1]("hparams/session_groups", request=request))["sessionGroups"]
    assert {group["name"]: group["hparams"]["dim"] for group in groups} == {"a": 8, "b": 16}
    assert "test/accuracy" in {metric["name"]["tag"] for metric in groups[0]["metricValues"]}


def test_plots_are_listed(served):
    assert set(json.loads(served[1]("images/tags"))["a/tensorboard/mean"]) == {"confusion", "data-map"}


def test_the_projector_has_a_line_for_each_vector_with_the_datas_words_first(served):
    record, ask = served
    where = {"run": "a/tensorboard/mean", "name": "table"}
    lines = ask("projector/metadata", **where).decode().splitlines()
    assert lines == ["token\trow", "text\t1", "number\t2", "a\\tb\\nc\t0", " \t3"]
    vectors = np.frombuffer(ask("projector/tensor", **where), np.float32).reshape(4, 8)
    np.testing.assert_allclose(vectors, record.table[[1, 2, 0, 3]], rtol=1e-6)
