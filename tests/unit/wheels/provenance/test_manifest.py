from relight.system import files
from relight.wheels.provenance.manifest import write_manifest


def test_it_lists_sources_flags_toolchain_and_wheels(stamped):
    write_manifest(build := stamped())
    manifest = files.read_json(build.layout.manifest)
    torch = manifest["projects"]["torch"]
    assert (torch["url"], torch["commit"]) == ("https://example.org/torch.git", "a" * 40)
    assert torch["submodules"]["third_party/fmt"]["commit"] == "b" * 40
    assert torch["patches"][0]["sha256"] == "d" * 64
    assert torch["flags_asked_for"]["USE_MPS"] == "1"
    assert manifest["flags_in_effect"]["USE_MPS"] == "OFF"
    assert manifest["toolchain"] == {"host_compiler": "clang 19", "linker": "<build>/ld 2.40"}
    assert manifest["wheels"] == {
        "torch": {"file": "torch-2.6.0+mine-cp310-cp310-any.whl", "sha256": "f" * 64}
    }


def test_it_can_be_published(stamped):
    write_manifest(build := stamped())
    text = build.layout.manifest.read_text()
    assert [word for word in ("hunter2", "/home/ann", str(build.layout.root)) if word in text] == []
