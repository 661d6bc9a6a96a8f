import gc
import re
import threading
import weakref

import pytest
import torch

import core
from core.catalog import Listing
from core.decoding import advance, read
from core.inside import trace
from core.loading import loader
from core.network import kernels
from explorer.options import OPTIONS
from explorer.runtime import library
from explorer.runtime.memo import MEMO, MISSING
from explorer.runtime.worker import WORKER
from explorer.session.visit import Role, Visit
from tests.shared import CAT
from tests.tiny_models import save_tiny


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """The folder of a small model with a sliding window, and a library with nothing in it."""
    monkeypatch.setattr(library, "_loadings", {})
    save_tiny(tmp_path, "mistral", sliding_window=4)
    return str(tmp_path)


@pytest.fixture
def room_for_two(tiny, monkeypatch):
    monkeypatch.setattr(OPTIONS, "memory_bytes", 2 * loader.estimate_bytes(tiny))
    monkeypatch.setattr(library, "is_watched", lambda: lambda: True)
    return tiny


def loaded(folder, name="tiny", visit=None):
    loading = library.load(Listing(name, name, True, folder=folder), visit=visit)
    assert loading.ended.wait(300)
    return loading


@pytest.mark.slow
def test_the_least_recently_used_model_makes_room_and_takes_only_its_own_results(room_for_two):
    models = {name: loaded(room_for_two, name).model for name in "aba"}
    for name, model in models.items():
        MEMO.put((name, model), name)
    assert loaded(room_for_two, "c").model
    MEMO.put("a job that ends late", (models["b"],))
    assert MEMO.get(("a", models["a"])) == "a" and MEMO.get(("b", models["b"])) is MISSING
    first, second = map(weakref.ref, models.values())
    del models, model
    gc.collect()
    assert first() and second() is None


@pytest.mark.slow
def test_a_model_in_use_stays_and_one_that_does_not_fit_is_declined(room_for_two, monkeypatch):
    ada, ben, cy, rehearsal = Visit({}), Visit({}), Visit({}), Visit({}, role=Role.REHEARSAL)
    assert loaded(room_for_two, "a", ada).model and loaded(room_for_two, "b", ben).model
    assert "in use: a, b." in str(loaded(room_for_two, "c", cy).error)
    assert loaded(room_for_two, "c", ben).error  # one page of Ben's needs both
    ben.seq += 1  # a click, after which he needs c alone
    assert loaded(room_for_two, "c", ben).model and library._loadings.keys() == {"a", "c"}
    monkeypatch.setattr(library, "IDLE_SECONDS", 0)
    assert loaded(room_for_two, "b", rehearsal).error
    assert loaded(room_for_two, "b", cy).model and library._loadings.keys() == {"b", "c"}


@pytest.mark.parametrize(
    ("needed", "allowed", "shown"),
    [
        (3_006_529_536, 3 * 10**9, ["3.1", "3.0", "3.1"]),
        (3 * 10**9, 3 * 10**9 - 1, ["3.0", "2.9", "3"]),
        (10**6 + 1, 10**6, ["1.1", "1.0", "0.1"]),
    ],
)
def test_a_model_over_the_budget_is_told_two_different_numbers_and_the_way_out(
    tiny, monkeypatch, needed, allowed, shown
):
    monkeypatch.setattr(OPTIONS, "memory_bytes", allowed)
    monkeypatch.setattr(library, "estimate_bytes", lambda _: needed)
    message = str(loaded(tiny).error)
    assert re.findall(r"\d+(?:\.\d)?", message) == shown and "--memory" in message


def test_only_the_worker_touches_a_device_such_as_apple_s(tiny, monkeypatch):
    threads = set()

    class OnDevice(torch.Tensor):
        """Stands in for a tensor on the device. What is made from it is there too, until cpu()."""

        @classmethod
        def __torch_function__(cls, function, types, args=(), kwargs=None):
            if function.__name__ != "__get__":  # reading a shape does not touch a device
                threads.add(threading.current_thread())
            if function is torch.Tensor.cpu:
                return args[0].as_subclass(torch.Tensor)
            return super().__torch_function__(function, types, args, kwargs)

    def move_to_device(network, _):
        for module in network.modules():
            for name, parameter in module.named_parameters(recurse=False):
                module._parameters[name] = parameter.as_subclass(OnDevice)
        threads.add(threading.current_thread())

    monkeypatch.setattr(OPTIONS, "device", "mps")
    monkeypatch.setattr(loader, "choose_device", lambda _: torch.device("cpu"))
    monkeypatch.setattr(kernels, "tune", move_to_device)
    model = loaded(tiny).model
    run = WORKER.call(lambda: core.attend(model, CAT))
    traced = WORKER.call(lambda: trace(model, CAT))
    first = WORKER.call(lambda: read(model, run.tokens.ids))
    (second,) = WORKER.call(lambda: advance(model, [(first, 70)]))

    # What pages do with results, on their own threads.
    assert run.weights(1, None).shape == run.allowed(1).shape == (len(CAT), len(CAT))
    assert run.thumbnails(8).any() and run.vectors.any() and traced.heads[0].queries.any()
    assert first.attended.any() and second.attended.any() and second.next.probs.any()
    assert second.cache.nbytes > first.cache.nbytes
    assert threads == {WORKER.call(threading.current_thread)}

    second.cache.slots()  # the cache does stay on the device, and the stand-in notices
    assert threading.current_thread() in threads
