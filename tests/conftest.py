import pytest
from hypothesis import settings

from core.catalog import BERT, GPT2
from tests.shared import load

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def gpt():
    return load(GPT2.name)


@pytest.fixture
def bert():
    return load(BERT.name)
