"""Unreliable servers, and other runs."""

from rehearsal import LAST_WHEEL
from relight.system.paths import user_cache
from servers import git_server


def test_a_mirror_that_drops_mid_fetch(before):
    demo = before("fetch-source")
    demo.write_variant("""
        torch: {url: "https://example.invalid/mini/minitorch.git"}
        torchvision: {url: "https://example.invalid/mini/minivision.git"}
    """)
    assembled = max(
        user_cache().glob("mirrors/demo-????????????????"), key=lambda path: path.stat().st_mtime
    )
    with git_server(assembled) as server:
        mirror = f"mirror=https://example.invalid/mini={server.url}"
        demo.run(LAST_WHEEL, mirror)
        undisturbed = demo.wheels()
        demo.run("clean:fetch-source")
        for stage in ("fetch-source", "sync-submodules"):
            server.drops = 1
            assert "Trying again" in demo.run(stage, mirror)
        demo.run(LAST_WHEEL, mirror)
    assert any("unroll.git" in path for path in server.requests)
    assert demo.wheels() == undisturbed


def test_a_second_run_of_one_variant_is_refused_with_the_first_one_s_pid(before, recovers):
    demo = before("configure-cmake")
    first = demo.start(LAST_WHEEL)
    next(line for line in first.stdout if line.startswith("configure-cmake"))
    assert f"process {first.pid}" in demo.run(code=1)
    demo.finish(first)
    assert "up to date" in recovers()


def test_two_variants_build_at_once(before):
    demo = before("preflight")
    demo.write_variant(name="twin")
    runs = [demo.start(LAST_WHEEL, f"variant={name}.yaml") for name in ("demo", "twin")]
    for running in runs:
        demo.finish(running)
    assert demo.wheels() == demo.clean_wheels
    twins = demo.wheels(demo.root.with_name("twin"))
    assert ["+twin-" in name for name in twins] == [True, True]
