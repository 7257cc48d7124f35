"""Giving a Linux wheel the manylinux tag of the toolchain that built it."""

from __future__ import annotations

import re

from relight.wheels.tree import WheelTree


def set_platform_tag(tree: WheelTree, tag: str) -> None:
    """Replace the platform in the wheel's name and metadata. A pure wheel keeps its `any`."""
    if tree.target.system != "linux":
        return
    tree.file_name = f"{tree.file_name.rpartition('-')[0]}-{tag}.whl"
    path = tree.folder / tree.dist_info / "WHEEL"
    path.write_bytes(re.sub(rb"(?m)^(Tag: .*-)[\w.]+", rb"\g<1>" + tag.encode(), path.read_bytes()))
