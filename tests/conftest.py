"""The two tiers of tests, and the two models that the quick tier may use."""

from unittest.mock import Mock

import pytest
from hypothesis import settings
from streamlit.components.v2.component_manager import BidiComponentManager

from core.catalog import BERT, CATALOG, GPT2, full_name
from core.loading import hub
from explorer.serve.drawings import DRAWN
from tests import shared

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

SLOW_MODELS = CATALOG.keys() - {GPT2.name, BERT.name}


def pytest_addoption(parser):
    parser.addoption(
        "--all", action="store_true", help="run the slow tests too; add -m slow for them alone"
    )


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--all"):
        slow = [item for item in items if item.get_closest_marker("slow")]
        config.hook.pytest_deselected(items=slow)
        items[:] = [item for item in items if item not in slow]


@pytest.fixture(scope="session", autouse=True)
def slow_models_asked_for(pytestconfig):
    """In the quick tier, asking for the files of a slow model is an error, and is noted here."""
    fetch_config, asked = hub.fetch_config, []

    def guarded(source, *args, **kwargs):
        if full_name(source) in SLOW_MODELS:
            asked.append(source)
            raise RuntimeError(f"{source} is for tests that are marked slow.")
        return fetch_config(source, *args, **kwargs)

    with pytest.MonkeyPatch.context() as patch:
        if not pytestconfig.getoption("--all"):
            patch.setattr(hub, "fetch_config", guarded)
        yield asked


@pytest.fixture(scope="session", autouse=True)
def own_folder_for_classes(tmp_path_factory):
    """No test, and no server that one starts, touches the user's own classes."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GPT_EXPLORER_HOME", str(tmp_path_factory.mktemp("classes")))
        yield


@pytest.fixture(scope="session", autouse=True)
def no_search_for_components():
    """Each `AppTest` would read every installed package's metadata. Our component is in none."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(BidiComponentManager, "discover_and_register_components", Mock())
        yield


@pytest.fixture(autouse=True)
def only_quick_models(slow_models_asked_for):
    """Fail the test even if the app caught that error, or met it on another thread."""
    yield
    names = ", ".join(set(slow_models_asked_for))
    slow_models_asked_for.clear()
    if names:
        pytest.fail(f"This test needs {names}. Mark it with @pytest.mark.slow.")


@pytest.fixture(autouse=True)
def nothing_drawn_yet():
    """A test may patch what a page does, so it must not be given an earlier test's drawing."""
    DRAWN.clear()


@pytest.fixture
def gpt():
    return shared.load(GPT2.name)


@pytest.fixture
def bert():
    return shared.load(BERT.name)
