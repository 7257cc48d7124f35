"""`install` on the demo's real wheels."""

from install_support import versions


def test_stale_wheels_need_stale_1_and_a_dropped_companion_is_left_out(demo, tmp_path):
    env = tmp_path / "env"
    demo.append("ops/add.cpp", "a typo")
    for source in ([], [f"wheels={demo.root}/wheels"]):
        assert "are stale" in demo.run("install", f"into={env}", *source, code=1)
    assert not env.exists()

    demo.restore("build-torchvision").write_variant("torchvision: null\n")
    demo.run("bdist_wheel")
    demo.append("ops/add.cpp", "a typo")
    assert len(demo.wheels()) == 2
    said = demo.run("install", f"into={env}", f"wheels={demo.root}/wheels", "stale=1")
    assert "Left out minivision" in said
    assert [name for name in versions(env) if name.startswith("mini")] == ["minitorch-0.1.0+demo"]
