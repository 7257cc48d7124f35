import pytest

from relight.system.errors import UsageError
from relight.variant.loading import load_variant
from support import write_tree


@pytest.fixture
def load(tmp_path):
    """Load mine.yaml with this content, beside the other files given."""

    def run(content, others=()):
        write_tree(tmp_path, {"mine.yaml": content, **dict(others)})
        return load_variant(tmp_path / "mine.yaml")

    return run


@pytest.fixture
def refusal(load):
    def run(content, others=()):
        with pytest.raises(UsageError) as caught:
            load(content, others)
        return str(caught.value)

    return run
