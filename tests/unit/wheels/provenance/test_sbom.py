import json
from importlib.metadata import distribution

import jsonschema
import pytest
from referencing import Registry, Resource

from relight.inputs.source.worktree import Worktree
from relight.system import files
from relight.wheels.provenance.privacy import public_url, without_paths
from relight.wheels.provenance.sbom import make_sbom
from support import git, write_tree


def sbom(build, project="torch"):
    library = build.layout.prefix / "lib/libsleef.so.3"
    files.write(library, "sleef")
    bundled = {"torch/lib/libsleef.so.3": library}
    return make_sbom(build, project, project, "2.6.0+mine", 1_737_000_000, bundled, {})


@pytest.fixture(scope="module")
def validator():
    folder = distribution("cyclonedx-python-lib").locate_file("cyclonedx/schema/_res")
    registry = Registry(
        retrieve=lambda uri: Resource.from_contents(
            json.loads((folder / uri.rpartition("/")[2]).read_bytes())
        )
    )
    schema = json.loads((folder / "bom-1.6.SNAPSHOT.schema.json").read_bytes())
    return jsonschema.Draft7Validator(schema, registry=registry)


@pytest.mark.parametrize("project", ["torch", "torchvision"])
def test_it_is_valid_cyclonedx(stamped, validator, project):
    document = sbom(stamped(), project)
    validator.validate(document)
    document["components"][0]["type"] = "submodule"
    assert not validator.is_valid(document)


def test_it_says_what_went_in(stamped):
    document = sbom(stamped())
    wheel = document["metadata"]["component"]
    assert wheel["purl"] == "pkg:pypi/torch@2.6.0%2Bmine"
    assert wheel["pedigree"]["commits"] == [{"uid": "a" * 40}]
    assert wheel["properties"] == [{"name": "relight:patch:a b.patch", "value": "d" * 64}]
    assert wheel["externalReferences"] == [{"type": "vcs", "url": "https://example.org/torch.git"}]
    assert [(each["name"], each.get("version")) for each in document["components"]] == [
        ("third_party/fmt", "b" * 40),
        ("third_party/local", "c" * 40),
        ("libsleef.so.3", None),
    ]
    (recipe,) = document["formulation"]
    assert [each["name"] for each in recipe["components"]] == [
        "cmake",
        "typing-extensions",
        "libpng",
    ]
    properties = {each["name"]: each["value"] for each in recipe["properties"]}
    assert properties["relight:flag:CXXFLAGS"] == "-O2 -I<path>"


def test_it_owns_up_to_edits_in_a_companion(stamped, job):
    build = stamped()
    source = write_tree(build.layout.source("torchvision"), {"ops.py": "upstream"})
    for command in (["init"], ["add", "."], ["commit", "-m", "First"]):
        git(source, *command)
    Worktree(build.layout, "torchvision").check_out(job, git(source, "rev-parse", "HEAD"))
    write_tree(source, {"ops.py": "mine"})
    assert "relight:uncommitted-edits" in json.dumps(sbom(build, "torchvision"))
    assert "relight:uncommitted-edits" not in json.dumps(sbom(build, "torch"))


def test_a_companion_names_its_torch(stamped):
    depends_on = sbom(stamped(), "torchvision")["dependencies"][0]["dependsOn"]
    assert "pkg:pypi/torch@2.6.0%2Bmine" in depends_on


@pytest.mark.parametrize("project", ["torch", "torchvision"])
def test_it_has_no_credential_or_local_path(stamped, tmp_path, project):
    text = json.dumps(sbom(stamped(), project))
    assert [word for word in ("hunter2", "ann", str(tmp_path)) if word in text] == []


def test_folder_cache_and_history_do_not_change_it(stamped, tmp_path):
    other = stamped(
        artifacts=str(tmp_path / "other"),
        jobs="7",
        cache="off",
        hits=9,
        fallbacks=["a.cpp"],
        packages={"torch": "2.6.0"},
        libraries={"ccache-4.6": "4.6", "zstd": "1.5"},
    )
    assert sbom(stamped()) == sbom(other)


@pytest.mark.parametrize(
    ("url", "public"),
    [
        ("git@example.org:a/b.git", "ssh://example.org/a/b.git"),
        ("https://token@example.org/a#b", "https://example.org/a"),
        ("http://127.0.0.1:8000/a", None),
        ("assembled:pytorch", None),
        ("../fmt.git", None),
        ("https://[broken", None),
    ],
)
def test_public_url(url, public):
    assert public_url(url) == public


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("/a/b:/c", "<path>:<path>"),
        (
            "-Wl,-rpath,/a --sysroot=/b -isystem /c",
            "-Wl,-rpath,<path> --sysroot=<path> -isystem <path>",
        ),
        ("https://example.org/a and/or 1/2", "https://example.org/a and/or 1/2"),
    ],
)
def test_without_paths(text, cleaned):
    assert without_paths(text) == cleaned
