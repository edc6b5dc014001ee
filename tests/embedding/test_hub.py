import socket
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from huggingface_hub import constants

from blendjax.embedding.hub import fetch, find, revision
from blendjax.embedding.static import load_vectors, vector_width
from blendjax.errors import InputError

COMMIT = "a" * 40


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A local hub that serves `files`, an empty cache, and the list of requests made."""
    files, requests = {"/owner/model/resolve/main/config.json": b"{}"}, []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self.path)
            body = files.get(self.path, b"")
            self.send_response(200 if body else 404)
            if not body:
                self.send_header("X-Error-Code", "EntryNotFound" if "model" in self.path else "RepoNotFound")
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", f'"{len(body)}"')
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(files.get(self.path, b""))

    def point_at(port):
        template = f"http://127.0.0.1:{port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{port}")

    monkeypatch.setenv("BLENDJAX_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    with HTTPServer(("127.0.0.1", 0), Handler) as server, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        point_at(server.server_port)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield SimpleNamespace(files=files, requests=requests, unplug=lambda: point_at(deaf.getsockname()[1]))
        server.shutdown()


def test_cached_files_and_known_absences_need_no_request(hub):
    for _ in range(2):
        hub.requests.clear()
        assert fetch("owner/model", "config.json").read_bytes() == b"{}"
        assert find("owner/model", "tokenizer.json") is None
        assert revision("owner/model") == COMMIT
    assert hub.requests == []


def test_with_no_network_the_message_gives_the_command(hub):
    hub.unplug()
    with pytest.raises(InputError, match=r"`hf download owner/model config\.json tokenizer\.json model\.s"):
        fetch("owner/model", "config.json")
    with pytest.raises(InputError, match=r"`hf download owner/set a\.parquet --repo-type dataset`"):
        fetch("owner/set", "a.parquet", repo_type="dataset")
    with pytest.raises(InputError, match=r"`hf download stanfordnlp/glove glove\.6B\.zip`.*--static"):
        load_vectors("glove.6B.300d")


@pytest.mark.parametrize("name", ["owner/typo", "./no/such/folder"])
def test_unknown_names_are_refused(hub, name):
    with pytest.raises(InputError, match="neither a folder nor"):
        fetch(name, "config.json")


def test_glove_by_name(hub, tmp_path):
    with zipfile.ZipFile(tmp_path / "glove.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for width in (50, 300):
            archive.writestr(f"glove.6B.{width}d.txt", "the" + " 0.5" * width + "\n")
    hub.files["/stanfordnlp/glove/resolve/main/glove.6B.zip"] = (tmp_path / "glove.zip").read_bytes()
    assert (vector_width("glove.6B.300d"), hub.requests) == (300, [])
    assert load_vectors("glove.6B.300d").matrix.tolist() == [[0.5] * 300]
    assert load_vectors("glove.6B.50d").matrix.tolist() == [[0.5] * 50]


def test_a_folders_revision_follows_its_contents(tmp_path):
    def saved(name, weights):
        (tmp_path / name).mkdir()
        (tmp_path / name / "config.json").write_text("{}")
        (tmp_path / name / "model.safetensors").write_text(weights)
        return revision(tmp_path / name)

    assert saved("a", "1") == saved("b", "1") != saved("c", "2")
