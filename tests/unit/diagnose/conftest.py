import pytest

from relight.diagnose import diagnose


@pytest.fixture
def diagnosis_of(tmp_path):
    def read(text, builder=None):
        log = tmp_path / "diagnosed.log"
        log.write_bytes(text if isinstance(text, bytes) else text.encode())
        return diagnose(log, builder)

    return read
