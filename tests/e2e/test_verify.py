import json
import venv


def test_the_verdict_is_tied_to_the_wheels_which_then_install_elsewhere(demo, tmp_path):
    assert "not verified on the GPU" in demo.run("verify")
    assert json.loads((demo.root / "verify.json").read_text())["wheels"] == demo.wheels()
    assert "The compile, by family" in (demo.root / "report.html").read_text()

    env = tmp_path / "env"
    venv.create(env, symlinks=True)
    assert "not verified on the GPU" in demo.run("install", f"into={env}")
    assert "minitorch==0.1.0+demo" in (env / "relight-constraints.txt").read_text()

    next(demo.root.glob("wheels/minitorch-*")).write_bytes(b"damaged")
    assert "was altered" in demo.run("install", f"into={env}", code=1)


def test_a_missing_device_fails_and_keeps_the_wheels(demo):
    demo.run("verify", "device=mps", code=1)
    assert not json.loads((demo.root / "verify.json").read_text())["passed"]
    assert demo.wheels() == demo.clean_wheels


def test_bench_refuses_stale_wheels_and_then_says_that_the_demo_has_nothing_to_time(demo):
    demo.append("ops/add.cpp", "// An edit.")
    assert "are stale" in demo.run("bench", "offline=1", code=1)
    assert "using=PYTHON" in demo.run("bench", "offline=1", "stale=1", code=3)
