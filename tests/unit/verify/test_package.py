import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from relight.system.errors import UsageError
from relight.verify.mending.package import MendsPackage
from relight.verify.record import Mend

NOBODY = 65534
MEND = Mend(op="aten::gelu", device="mps", route="float32", symptom="wrong", cures="gelu 31x33")


@contextmanager
def without_privileges():
    """root may write anywhere."""
    is_root = os.geteuid() == 0
    if is_root:
        os.setresuid(NOBODY, NOBODY, 0)
    try:
        yield
    finally:
        if is_root:
            os.setresuid(0, 0, 0)


def test_changed_code_is_replaced_and_the_mends_stay(tmp_path):
    package = MendsPackage(tmp_path)
    assert not package.is_outdated
    package.write([MEND], {"torch": "2.7.1", "GPU": {"mps": "Radeon"}})
    listed = (package.folder / "mends.json").read_text()
    (package.folder / "router.py").write_text("# Another release's.")
    assert package.is_outdated
    package.update()
    assert not package.is_outdated
    assert (package.folder / "mends.json").read_text() == listed


@pytest.mark.skipif(not hasattr(os, "setresuid") and os.geteuid() == 0, reason="root writes all")
@pytest.mark.parametrize("read_only", [".", "relight_mends"])
def test_a_read_only_environment_is_refused_and_left_whole(read_only):
    with tempfile.TemporaryDirectory() as folder:
        package = MendsPackage(Path(folder))
        package.write([MEND], {})
        for each in (package.site_packages, package.folder):
            each.chmod(0o777)
        Path(folder, read_only).chmod(0o555)
        with without_privileges():
            for change in (package.remove, package.update):
                with pytest.raises(UsageError, match="is read-only"):
                    change()
        assert package.mends() == [MEND]
        assert not package.is_outdated
