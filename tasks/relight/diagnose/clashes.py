"""Detect a build that mixes two source trees, two CUDA toolkits or two C++ standards."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from typing import Literal

Clash = Literal["trees", "toolkits", "standards"]

_INSTALLED = re.compile(r"(.*?/(?<!/api/)include)/(?:ATen|c10|caffe2|torch|THC?)/")
_CHECKED_OUT = re.compile(r"(|.*?/)(?:aten/src|c10|caffe2|torch/csrc|third_party)/")
# A build folder has a checkout's layout, and may be anywhere.
_GENERATED = re.compile(
    r"build[^/]*/(?:aten|c10|caffe2|third_party)/|/ATen/ops/|\.pb\.|\.(?:DEFAULT|AVX\w*)\.cpp$"
    r"|/(?:TensorBody|\w*Functions\w*|Operators\w*|\w*Config|cmake_macros|macros|Register\w+)\.\w+$"
)
_SOURCE = re.compile(r"(?<= -c )\S+\.(?:c|cc|cpp|cu|mm)\b")
_PACKAGED_NVCC = re.compile(
    r"(?:(?<!\S)/usr|conda\d?|/envs/[^/\s]+|/nvidia-cuda-toolkit)/bin/nvcc\b"
)
_NVCC_VERSION = (
    r"__CUDACC_VER_MAJOR__=(\d+)\s+-D__CUDACC_VER_MINOR__=(\d+)",
    r"CUDA compiler identification is NVIDIA (\d+)\.(\d+)",
    r"(?i:cuda)-(\d+)\.(\d+)/bin/nvcc",
)
_TOOLKIT_VERSION = (
    r"Found CUDA\w*: .*version \"(\d+)\.(\d+)",
    r"CUDA detected: (\d+)\.(\d+)",
    r"(?i:cuda)-(\d+)\.(\d+)/(?:include|targets)\b",
)


def other_torch(cited: Sequence[str], command: str, is_about_torch: bool) -> str:
    """Return the folder of a second torch among the `cited` files (outermost first), if any."""
    paths = [*_SOURCE.findall(command), *cited]
    if is_about_torch:  # A compiler does not say where it found a class that lacks a member.
        paths += _first_on_include_path(command)
    installs, checkouts = [], []
    for path in map(posixpath.normpath, paths):
        if "/third_party/" not in path and (install := _INSTALLED.match(path)):
            installs.append(install[1])
        elif (checkout := _CHECKED_OUT.match(path)) and not _GENERATED.search(path):
            checkouts.append(checkout[1])
    # Only torch itself must not see an installed torch; a companion must see just one.
    is_torch = any(re.search(r"(?:^|/)(?:aten/src|c10|caffe2|torch/csrc)/", p) for p in paths[:1])
    if installs and checkouts and is_torch and not _INSTALLED.match(paths[0]):
        return installs[0]
    # A relative path cannot be told from an absolute one of the same folder.
    for roots in (installs, checkouts):
        distinct = list(dict.fromkeys(root for root in roots if root.startswith("/")))
        if len(distinct) > 1 and (roots is installs or is_torch):
            return distinct[1].rstrip("/")
    return ""


def _first_on_include_path(command: str) -> list[str]:
    """Return the path at which the compiler would first find ATen.h, as a list of 0 or 1."""
    folders = re.findall(r"(?<= -I)(\S+)/(torch/include|aten/src)(?= )", command)
    build_folders = [root for root, _ in folders if root.endswith("/caffe2")]
    headers = (
        f"{root}/{inner}/ATen/ATen.h"
        for root, inner in folders
        if root not in build_folders and f"{root}/caffe2" not in build_folders
    )
    return [header for header in headers if not _GENERATED.search(header)][:1]


def other_copy_of_submodule(declarers: Sequence[str], command: str) -> str:
    """Return an installed library's header folder, if it was used in place of the vendored one."""
    for path in declarers:
        found = re.match(r"(/.*/include)/(\w+)/", path)
        if found and "/third_party/" not in path and f"/third_party/{found[2]}" in command:
            return f"{found[1]}/{found[2]}"
    return ""


def two_toolkits(near: str) -> bool:
    """Whether the nvcc that ran is not that of the toolkit that the build found."""
    nvcc, toolkit = _version(_NVCC_VERSION, near), _version(_TOOLKIT_VERSION, near)
    if nvcc and toolkit:
        return nvcc != toolkit
    return bool(_PACKAGED_NVCC.search(near) and re.search(r"/(?:usr/local|opt)/cuda\b", near))


def older_standard(needed: int | None, command: str, file: str) -> bool:
    """Whether the file is compiled for an older C++ standard than the `needed` one."""
    given = re.findall(r"-std[= ](?:c|gnu)\+\+(\d\d)\b", command)
    if not given:  # A released header of torch's would not lack the name for any other reason.
        return bool(needed and "torch/include/" in file)
    return bool(needed and (given[-1] == "98" or int(given[-1]) < needed))


def _version(wordings: Sequence[str], text: str) -> tuple[str, ...]:
    return next((found.groups() for each in wordings if (found := re.search(each, text))), ())
