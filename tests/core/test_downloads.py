"""Downloads, against a stand-in for the hub."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from huggingface_hub import constants, file_download
from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter

from core.errors import DamagedError, ModelError
from core.loading import hub, remote
from core.loading.loader import load_config
from tests.fake_hub import FakeHub
from tests.shared import ROOT

NAME = "someone/tiny"
SIZE = 3 * 2**20
SHARDS = [f"model.safetensors-0000{n}-of-00002.safetensors" for n in (1, 2)]


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr(remote, "sleep", seconds.append)
    return seconds


@pytest.fixture
def server(tmp_path, cache, monkeypatch):
    folder = tmp_path / "tiny"
    folder.mkdir()
    (folder / "config.json").write_text('{"model_type": "gpt2"}')
    (folder / "tokenizer.json").write_text("{}")
    (folder / hub.WEIGHTS).write_bytes(bytes(SIZE))
    with FakeHub(folder, NAME) as server:
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        hub._files_on_hub.cache_clear()
        yield server
    hub._files_on_hub.cache_clear()


def shard(folder):
    (folder / hub.WEIGHTS).unlink()
    for name in SHARDS:
        (folder / name).write_bytes(bytes(SIZE))
    (folder / hub.INDEX).write_text(json.dumps({"weight_map": dict(enumerate(SHARDS))}))


def download():
    reports = []
    hub.fetch_weights(NAME, lambda *now: reports.append(now))
    assert hub.is_downloaded(NAME)
    return reports


def test_shards_are_sized_from_their_index_and_share_one_bar(server):
    assert hub.download_bytes(NAME) == SIZE
    shard(server.folder)
    hub._files_on_hub.cache_clear()
    assert hub.download_bytes(NAME) == 2 * SIZE and not hub.is_downloaded(NAME)
    reports = download()
    assert reports == sorted(reports) and {total for _, total in reports} == {2 * SIZE}
    assert reports[0][0] <= SIZE and reports[-1][0] == 2 * SIZE


def test_a_damaged_index_is_downloaded_again(server):
    shard(server.folder)
    (hub.fetch_weights(NAME) / hub.INDEX).write_text("{")
    assert not hub.is_downloaded(NAME)
    with pytest.raises(DamagedError, match="index"):
        hub.fetch_weights(NAME)
    hub.fetch_weights(NAME, afresh=True)
    assert hub.is_downloaded(NAME)


def test_a_model_without_safetensors_is_refused_when_it_is_added(server):
    (server.folder / hub.WEIGHTS).rename(server.folder / "pytorch_model.bin")
    for add, source in (
        (load_config, NAME),
        (hub.download_bytes, NAME),
        (load_config, server.folder),
    ):
        with pytest.raises(ModelError, match="no weights in the safetensors format"):
            add(str(source))


def test_a_tokenizer_in_two_files_is_fetched(server):
    (server.folder / "tokenizer.json").rename(server.folder / "vocab.json")
    with pytest.raises(ModelError, match="no tokenizer"):
        hub.fetch_config(NAME)
    (server.folder / "merges.txt").write_text("a b")
    hub._files_on_hub.cache_clear()
    files = {file.name for file in hub.fetch_config(NAME).iterdir()}
    assert files == {"config.json", "vocab.json", "merges.txt"}


@pytest.mark.parametrize(
    ("part", "status", "headers", "advice"),
    [
        ("config.json", 401, {"X-Error-Code": "GatedRepo"}, "Accept its licence.*HF_TOKEN"),
        (hub.WEIGHTS, 403, {"X-Error-Code": "GatedRepo"}, "Accept its licence.*HF_TOKEN"),
        ("/api/", 404, {}, "Check its name"),
        ("/api/", 503, {}, "error 503"),
        ("/api/", 429, {"Retry-After": "1"}, "too many requests"),
        ("/api/", 429, {"Retry-After": "3600"}, "too many requests"),
    ],
)
def test_a_refusal_is_explained_and_logged(server, waits, caplog, part, status, headers, advice):
    server.refusals = [(part, status, headers)] * 10
    with pytest.raises(ModelError, match=advice):
        download()
    assert f"A request for {NAME} failed" in caplog.text and str(status) in caplog.text
    assert sum(waits) <= 3


@pytest.mark.parametrize("part", ["/api/", f"HEAD /{NAME}/resolve/{FakeHub.commit}/{hub.WEIGHTS}"])
def test_a_request_to_wait_is_obeyed(server, waits, part):
    server.refusals = [(part, 429, {"Retry-After": "7"})]
    assert download()[-1] == (SIZE, SIZE) and waits == [7]


def test_xet_s_two_counts_make_one_bar_that_only_rises(server, monkeypatch):
    """The stand-in does not speak Xet, so the hub's real reporter is fed as Xet would feed it."""

    def xet(url, file, *, tqdm_class, **_):
        options = {"reconstruction_desc": "", "total": SIZE, "log_level": 0}
        with XetDownloadProgressReporter(tqdm_class=tqdm_class, **options) as reporter:
            for received, written in (900, 0), (2000, 100), (2100, 1000), (2200, SIZE):
                counts = SimpleNamespace(
                    total_bytes=SIZE,
                    total_bytes_completed=written,
                    total_transfer_bytes_completed=received,
                    total_bytes_completion_rate=None,
                    total_transfer_bytes_completion_rate=None,
                )
                reporter.update_progress(counts)
        file.write(bytes(SIZE))

    hub.fetch_config(NAME)
    monkeypatch.setattr(file_download, "http_get", xet)
    reports = download()
    assert reports == sorted(reports)
    assert sorted(set(reports)) == [(done, SIZE) for done in (900, 2000, 2100, SIZE)]


def test_an_abandoned_download_leaves_no_file(server, cache):
    server.hold_at = 2**20
    with ThreadPoolExecutor() as pool:
        pool.submit(download)
        try:
            assert server.holding.wait(120)
            assert len(list(cache.rglob("*.incomplete"))) == 1
            hub.abandon_downloads()
            assert sys.platform == "win32" or not list(cache.rglob("*.incomplete"))
        finally:
            server.resume.set()


def test_a_killed_process_s_file_is_removed_but_not_a_running_one_s(server, cache):
    server.hold_at = 2**20
    script = f"from core.loading import hub; hub.fetch_weights({NAME!r}, print)"
    env = {"HF_ENDPOINT": server.url, "HF_HUB_CACHE": str(cache), "HF_HUB_OFFLINE": "0"}
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, env=os.environ | env) as other:
        try:
            assert server.holding.wait(120)
            hub.abandon_downloads()
            hub._remove_leftovers(NAME)
            (unfinished,) = cache.rglob("*.incomplete")
        finally:
            other.kill()
    assert unfinished.exists()
    server.resume.set()
    download()
    assert not list(cache.rglob("*.incomplete"))


def test_a_chat_template_in_its_own_file_is_fetched(server, tmp_path):
    (tmp_path / "tiny" / "chat_template.jinja").write_text("{{ messages }}")
    assert not hub.has_chat_template(NAME)
    hub.fetch_config(NAME)
    assert hub.has_chat_template(NAME)
