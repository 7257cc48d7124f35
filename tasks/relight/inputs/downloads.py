"""Checksummed files, downloaded once for all variants."""

from __future__ import annotations

import shutil
import sys
import tempfile
from base64 import b64encode
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote, urlsplit

from relight.inputs import registries
from relight.inputs.pip import Pip
from relight.system import files
from relight.system.errors import RelightError
from relight.system.job import Job
from relight.system.paths import user_cache
from relight.variant.mirror import is_local
from relight.variant.schema import Checksum, Model, Url
from relight.variant.settings import Settings
from relight.workspace.environment import fetch_environment

_APT_HELPER = Path("/usr/lib/apt/apt-helper")
T = TypeVar("T")
PAUSES = (1, 3, 9, 27)


class Archive(Model):
    url: Url
    """`debian:<source package>/<file>` means that file on this machine's Debian mirror."""
    sha256: Checksum


def download(job: Job, settings: Settings, url: str, sha256: str, *, retry: bool = True) -> Path:
    """Return the file from the cache, or fetch it. With an empty `sha256` it is always fetched."""
    path = user_cache() / "downloads" / (sha256[:16] or "unpinned") / file_name(url)
    if path.is_file() and files.sha256(path) == sha256:
        return path
    # mirror= may name the registry, as in conda-forge:=URL, or the address that it has here.
    location, upstream = settings.mirror.redirect(url), ""
    if location == url:
        upstream = registries.address_of(url)
        location = settings.mirror.redirect(upstream)
    if settings.offline and not is_local(location):
        raise Offline(path.name)

    def attempt() -> None:
        job.log(f"Downloading {location}")
        with files.replacing(path) as scratch:
            if is_local(location):
                _copy(location, scratch)
            elif url.startswith(registries.DEBIAN) and location == upstream:
                _through_apt(job, location, scratch)
            elif location.startswith(registries.PYPI):
                _through_pip(job, settings, location, sha256, scratch)
            else:
                _through_http(job, location, scratch)
            if sha256 and (actual := files.sha256(scratch)) != sha256:
                said = f"Its SHA-256 is {actual}, and {sha256} is pinned."
                raise Unreachable(location, said, final=True)

    if retry:
        with_retries(job, attempt)
    else:
        attempt()
    return path


def file_name(url: str) -> str:
    """The last part of a URL's path. Its query is left out, since it may be a secret."""
    return (url if is_local(url) else url.partition("?")[0]).rpartition("/")[2]


def unpack(job: Job, archive: Path, folder: Path, only: Sequence[str] = ()) -> Path:
    """Extract a Debian package, or a zip or (`only` some of) a tarball without its top folder."""
    files.empty_folder(folder)
    if archive.suffix == ".deb":
        job.run(["dpkg-deb", "--extract", archive, folder])
    elif archive.suffix == ".zip":
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            shutil.unpack_archive(archive, scratch)
            for top in Path(scratch).iterdir():
                shutil.copytree(top, folder, dirs_exist_ok=True)
    else:
        job.run(["tar", "-xof", archive, "--strip-components=1", "-C", folder, *only])
    return folder


def _copy(location: str, target: Path) -> None:
    source = Path(location.removeprefix("file://"))
    if not source.is_file():
        raise Unreachable(location, "There is no such file.", final=True)
    shutil.copyfile(source, target)


def _through_apt(job: Job, url: str, target: Path) -> None:
    """Download with apt, which knows the machine's proxies, credentials and transports."""
    lines: list[str] = []
    command = [_APT_HELPER, "-oAPT::Sandbox::User=root", "download-file", url, target]
    if job.run(list(map(str, command)), on_line=lines.append, check=False):
        said = "\n".join(line for line in lines if line.startswith("E:"))
        raise Unreachable(url, said, final=" 404 " in said or " 403 " in said)


def _through_pip(job: Job, settings: Settings, url: str, sha256: str, target: Path) -> None:
    """Download one wheel with pip, which knows the user's index. None of its code is run."""
    *options, requirement = registries.pip_request(url)
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        # Only the hash tells pip which it is, when a release has two wheels for one platform.
        listing = f"{folder}/wanted.txt"
        files.write(Path(listing), f"{requirement} --hash=sha256:{sha256}\n")
        Pip(Path(sys.executable), fetch_environment(settings)).run(
            job,
            *("download", "--no-cache-dir", "--dest", folder, *options, "-r", listing),
            failure=f"{url} could not be fetched.",
            fix="Check the network and pip's settings, or use mirror=.",
        )
        next(Path(folder).glob("*.whl")).replace(target)


def _through_http(job: Job, url: str, target: Path) -> None:
    import http.client
    import ssl
    import urllib.error
    import urllib.request

    import certifi

    # Both sets: an old Mac's certificates have expired, and a company's are only in the system's.
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    parts = urlsplit(url)
    address = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    request = urllib.request.Request(address)
    if parts.username:
        secret = unquote(f"{parts.username}:{parts.password or ''}").encode()
        request.add_unredirected_header("Authorization", f"Basic {b64encode(secret).decode()}")
    try:
        with (
            urllib.request.urlopen(request, timeout=60, context=context) as response,
            target.open("wb") as file,
        ):
            while block := response.read(1 << 20):
                file.write(block)
                job.stop_if_due()
            if response.length:
                raise Unreachable(url, "The connection closed early.")
    except urllib.error.HTTPError as error:
        raise Unreachable(url, str(error), final=error.code in (401, 403, 404, 410)) from None
    except (urllib.error.URLError, http.client.HTTPException, ConnectionError, TimeoutError) as e:
        raise Unreachable(url, str(e)) from None


class Unreachable(RelightError):
    def __init__(
        self, url: str, said: str, *, final: bool = False, is_repository: bool = False
    ) -> None:
        fix = "Check the network and proxy, or use mirror=. Running again keeps what has arrived."
        if "no space left" in said.lower():
            fix = "Free some disk space and run again."
        elif "safe.directory" in said:
            fix = "If you trust its owner, run the command that git gives above."
        elif final:
            fix = "Check the URL and your access to it, or name another place with mirror=."
            if is_local(url):
                fix = "Put it there, or correct mirror= or the path in the variant."
            if is_repository:
                fix += " For a submodule, `submodules:` in the variant can give another URL."
        super().__init__(f"{url} could not be fetched.", cause=said, fix=fix)
        self.final = final


def with_retries(job: Job, attempt: Callable[[], T]) -> T:
    pauses = list(PAUSES)
    while True:
        try:
            return attempt()
        except Unreachable as failure:
            if failure.final or not pauses:
                failure.log = job.log_path
                raise
            job.note(f"{failure.what} Trying again in {pauses[0]} s.")
            job.pause(pauses.pop(0))


class Offline(RelightError):
    def __init__(self, needed: str) -> None:
        super().__init__(
            f"{needed} is needed, and offline=1 forbids the network.",
            fix="Run `doit prepare-env apply-patches` without offline=1, or use mirror=FOLDER.",
        )
