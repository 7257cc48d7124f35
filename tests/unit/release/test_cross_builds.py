import pytest

from release_support import finished_build, verify
from relight.release.verified import NOT_RUN, verified_builds
from relight.system import files
from relight.system.errors import RelightError


@pytest.fixture
def layout(tmp_path):
    layout = finished_build(tmp_path, "box")
    files.remove(layout.verify_json, layout.report)
    wheels = {path.name: files.sha256(path) for path in layout.wheels.iterdir()}
    files.write_json(layout.not_run, {"variant": "box", "python": "3.10", "wheels": wheels})
    return layout


def test_the_verdict_from_the_mac_takes_the_place_of_not_yet_run(layout):
    assert verified_builds(layout.root)[0].verification == NOT_RUN
    verify(layout, subject="/Users/someone/env/bin/python")
    (build,) = verified_builds(layout.root)
    assert (build.variant, build.python) == ("box", "3.10")
    assert build.verification.startswith("passed on the CPU")
    verify(layout, status="wrong", subject="/Users/someone/env/bin/python")
    with pytest.raises(RelightError, match="failed verification"):
        verified_builds(layout.root)


def test_a_name_that_could_lead_out_of_the_index_is_refused(layout):
    files.write_json(layout.not_run, {**files.read_json(layout.not_run), "variant": "../box"})
    with pytest.raises(RelightError, match="is damaged"):
        verified_builds(layout.root)
