"""Small wheels, finished builds and a loopback server, for the tests of locks and publishing."""

import contextlib
import functools
import http.server
import os
import subprocess
import sys
import threading
import zipfile

from relight.pipeline.session import Session
from relight.system import files
from relight.variant.settings import read_settings
from relight.verify.record import Machine, Outcome, Record, write_record
from relight.workspace.layout import Layout


def make_wheel(folder, name, version, tag="py3-none-any", requires=(), body="", python=">=3.8"):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}-{version}-{tag}.whl"
    info = f"{name}-{version}.dist-info"
    metadata = [
        "Metadata-Version: 2.1",
        f"Name: {name}",
        f"Version: {version}",
        f"Requires-Python: {python}",
        *(f"Requires-Dist: {requirement}" for requirement in requires),
    ]
    contents = {
        f"{name}.py": body,
        f"{info}/METADATA": "\n".join(metadata) + "\n",
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        f"{info}/RECORD": "",
    }
    with zipfile.ZipFile(path, "w") as wheel:
        for member, text in contents.items():
            wheel.writestr(zipfile.ZipInfo(member), text)
    return path


def finished_build(artifacts, name, version="1.0+box", tag="py3-none-any", body="", **record):
    """An artifact folder as a CI job uploads it."""
    layout = Layout(artifacts / name)
    make_wheel(layout.wheels, "spark", version, tag, body=body)
    make_wheel(layout.wheels, "spark_vision", version, tag, requires=[f"spark=={version}"])
    files.write_json(layout.manifest, {"variant": name})
    verify(layout, **record)
    return layout


def verify(layout, status="passed", detail="", **fields):
    defaults = {
        "subject": layout.root.name,
        "device": "cpu",
        "python": "3.10.13",
        "machine": Machine(os_build="macOS 13.6", architecture="x86_64", gpus=[]),
        "wheels": {path.name: files.sha256(path) for path in layout.wheels.iterdir()},
        "results": [Outcome(name="matmul", group="ops", status=status, detail=detail)],
    }
    write_record(layout.root, Record(**{**defaults, **fields}))
    layout.report.write_text(f"<p>{status}</p>")


def session_in(folder, **variables):
    texts = {name: str(value) for name, value in {"artifacts": "artifacts", **variables}.items()}
    return Session(read_settings(texts, {}, folder))


@contextlib.contextmanager
def served(folder):
    """Yield the folder's URL, and a list that gains each request's path and credentials."""
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append((self.path, self.headers.get("Authorization")))

        def log_error(self, *_):
            pass

    handler = functools.partial(Handler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def pip_environment(**variables):
    """This machine's pip settings and proxies are left out, so that nothing leaves it."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("PIP_") and not name.lower().endswith("_proxy")
    }
    quiet = {"PIP_CONFIG_FILE": os.devnull, "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    return {**kept, **quiet, **{name: str(value) for name, value in variables.items()}}


def pip(*arguments):
    command = [sys.executable, "-m", "pip", "--no-cache-dir", *map(str, arguments)]
    return subprocess.run(command, env=pip_environment(), capture_output=True, text=True)
