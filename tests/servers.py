"""Real servers on loopback, started and stopped by the tests."""

import contextlib
import http.server
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time

import psutil
import pytest

from relight.system.paths import PACKAGE


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def daemon(command, port, env=None):
    """Yields a function that kills it."""
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(list(map(str, command)), env=env, start_new_session=True, **quiet)

    def kill():
        if process.poll() is None:
            # Under our script, distccd leads a group of its own.
            children = [each.pid for each in psutil.Process(process.pid).children()]
            for leader in (process.pid, *children):
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(leader, signal.SIGKILL)
            process.wait()

    try:
        while True:
            assert process.poll() is None, f"{command[0]} did not start"
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.02)
        yield kill
    finally:
        kill()


@contextlib.contextmanager
def distcc_host(port):
    """relight's own script for a host, under a Python that the user `nobody` can run."""
    python = shutil.which("python3", path=os.defpath)
    if not (python and shutil.which("distccd")):
        pytest.skip("distcc or the system's Python is not installed")
    where = ["--listen", "127.0.0.1", "--port", port, "--allow", "127.0.0.1", "--jobs", 2]
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o777)
        env = {"PATH": os.environ["PATH"], "TMPDIR": folder}
        with daemon([python, PACKAGE / "launcher/host.py", *where], port, env) as kill:
            yield kill


class _GitHandler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append(self.path)
        if server.wants_password:
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()
            return
        path, _, query = self.path.partition("?")
        variables = {
            "GIT_PROJECT_ROOT": str(server.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": "" if server.old_protocol else self.headers.get("Git-Protocol", ""),
        }
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = subprocess.run(
            ["git", "http-backend"],
            input=body,
            env={**os.environ, **variables},
            capture_output=True,
        ).stdout
        head, _, content = answer.partition(b"\r\n\r\n")
        status = b"404 Not Found" if b"Status: 404" in head else b"200 OK"
        head += b"\r\nContent-Length: %d" % len(content)
        if b"PACK" in content and server.drops:
            server.drops -= 1
            content = content[: (content.index(b"PACK") + len(content)) // 2]
        self.wfile.write(b"HTTP/1.0 " + status + b"\r\n" + head + b"\r\n\r\n" + content)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def git_server(folder, *, drops=0, old_protocol=False, wants_password=False):
    """git's own HTTP backend. It hangs up in the middle of the first `drops` packs."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), _GitHandler) as server:
        server.folder, server.drops, server.requests = folder, drops, []
        server.old_protocol, server.wants_password = old_protocol, wants_password
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
