from release_support import finished_build, session_in
from relight.commands import publish, release
from relight.verify.record import Mend


def test_a_mended_wheel_is_handed_out_with_the_mends_that_it_needs(tmp_path, capsys):
    mend = Mend(op="aten::addmm", device="mps", route="cpu", symptom="wrong", cures="linear")
    finished_build(tmp_path / "artifacts", "box", device="mps", on_gpu=True, mends=[mend])
    publish.run(session_in(tmp_path, to="site"))
    assert any("addmm" in page.read_text() for page in (tmp_path / "site").rglob("*.html"))
    capsys.readouterr()
    release.run(session_in(tmp_path, to="assets"))
    notes = capsys.readouterr().out
    assert "addmm" in notes
    assert "doit mend" in notes
