"""Files as people save them, text that must stay text, and failures told in words."""

import codecs
import zipfile

from rehearsal import LAST_WHEEL
from relight.system.paths import PATCHES, user_cache
from servers import git_server

MEAN = "demo/mean-of-each-row.patch"


def test_saving_the_variant_and_its_patch_another_way_makes_nothing_stale(demo):
    demo.run()
    text = "# Mine.\ntorch:\n  flags: {USE_CHECKS: yes}\n  patches: [mean-of-each-row.patch]\n"
    (demo.project / "demo.yaml").unlink()
    (demo.project / "demo.yml").write_text(f"{text}extends: demo\n", "utf-16", newline="\r\n")
    patch = codecs.BOM_UTF8 + (PATCHES / MEAN).read_bytes().replace(b"\n", b"\r\n")
    (demo.project / "mean-of-each-row.patch").write_bytes(patch)
    assert "up to date" in demo.run("variant=demo.yml")


def test_a_mistake_in_the_variant_exits_with_3_and_touches_nothing(demo):
    demo.write_variant("torch:\n  pathces: []\n")
    output = demo.run(code=3)
    assert "demo.yaml:3: " in output
    assert "Did you mean patches?" in output
    demo.write_variant()
    assert "up to date" in demo.run(LAST_WHEEL)


def test_a_failed_stage_tells_the_first_error_its_cause_and_the_fix(demo):
    (demo.source / "ops/add.cpp").write_text("int caps = AV_CODEC_CAP_INTRA_ONLY;\n")
    output = demo.run(code=1, env={"LC_ALL": "C"})
    parts = ["compile failed", "add.cpp:1:12: error", "Cause: ", "Fix: ", "logs/compile.log"]
    assert sorted(parts, key=output.index) == parts
    assert "USE_FFMPEG" in output.partition("Fix: ")[2]


def test_a_variants_text_stays_text_and_a_mirrors_password_is_stored_nowhere(demo):
    demo.restore("prepare-env")
    text = "<i>[bold]`touch ran` $(touch ran)"
    with git_server(next(user_cache().glob("mirrors/demo-????????????????"))) as server:
        demo.write_variant(f"""
            description: "{text}"
            notice: "{text}\\e[2J"
            torch:
              url: {server.url}/elsewhere/minitorch.git
              flags: {{BUILD_NOTE: "{text} in a flag"}}
              vouch: [BUILD_NOTE]
            """)
        private = server.url.replace("://", "://me:hunter2@")
        output = demo.run(f"mirror={server.url}/elsewhere/={private}/")
    assert any("unroll" in request for request in server.requests)
    assert text in output
    assert "\x1b" not in output
    assert "<i>[bold]" not in (demo.root / "report.html").read_text(encoding="utf-8")
    assert not list(demo.project.rglob("ran"))

    stored = {"the screen": output.encode()}
    for path in demo.root.rglob("*"):
        if path.is_file() and path.relative_to(demo.root).parts[0] not in ("env", "wheelhouse"):
            stored[path] = path.read_bytes()
    for wheel in demo.root.glob("wheels/*.whl"):
        with zipfile.ZipFile(wheel) as archive:
            stored |= {name: archive.read(name) for name in archive.namelist()}
    assert [name for name, content in stored.items() if b"hunter2" in content] == []
