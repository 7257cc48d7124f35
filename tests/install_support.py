"""Wheels of one module, and `install` run on them."""

import json
import zipfile

from relight.commands import install
from relight.wheels.provenance.sbom import SBOM
from verify_support import session_in

VARIANT = {
    "mine.yaml": "suite: suite.py\ntorch: {url: /nowhere, ref: v1}\n",
    "suite.py": "import tiny; print('tiny says', tiny.WORD)",
}


def write_wheel(folder, name, version, word="", requires="", tag="py3-none-any", **more):
    """`more` may give other `files`, and for an SBOM `variant`, `cpu` and the torch `against`."""
    folder.mkdir(exist_ok=True)
    info = f"{name}-{version}.dist-info"
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    contents = {
        f"{info}/METADATA": metadata + f"Requires-Dist: {requires}\n" * bool(requires),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        **more.get("files", {}),
        f"{name}.py": f"WORD = {word!r}",
    }
    if "variant" in more:
        torch = {"name": "torch", "version": more.get("against"), "purl": "pkg:pypi/torch"}
        said = {key: more[key] for key in ("variant", "cpu") if key in more}
        recipe = {"properties": [{"name": f"relight:{key}", "value": said[key]} for key in said]}
        sbom = {"formulation": [recipe], "components": [torch] if torch["version"] else []}
        contents[f"{info}/{SBOM}"] = json.dumps(sbom)
    contents[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*contents, f"{info}/RECORD"])
    with zipfile.ZipFile(folder / f"{name}-{version}-{tag}.whl", "w") as wheel:
        for path, text in contents.items():
            wheel.writestr(path, text)
    return folder


def run_install(folder, into, wheels, **variables):
    """`folder` holds the files of VARIANT."""
    variables = {"variant": "mine.yaml", "offline": 1, **variables}
    install.run(session_in(folder, into=into, wheels=wheels, **variables))


def versions(env):
    return sorted(path.stem for path in env.glob("lib/*/site-packages/*.dist-info"))
