import os

import pytest

from relight.stages.verify import Verify
from relight.system import identity, machine
from relight.workspace.stamps import changed_inputs
from support import write_tree

IOREG = """\
+-o GFX0@0  <class IOPCIDevice, id 0x100000263>
    {
      "class-code" = <00000300>
      "model" = <"AMD Radeon RX 6900 XT">
    }
+-o ARPT@0  <class IOPCIDevice, id 0x100000270>
    {
      "class-code" = <00800200>
      "model" = <"AirPort">
    }
"""


@pytest.fixture
def mac(tmp_path, monkeypatch):
    """A Mac whose programs print the files beside them."""
    folder = write_tree(
        tmp_path / "mac",
        {"ioreg.txt": IOREG, "sw_vers.txt": "ProductVersion:\t15.7.7\nBuildVersion:\t24G90\n"},
    )
    for name in ("ioreg", "sw_vers"):
        write_tree(folder, {name: '#!/bin/sh\ncat "$0.txt"\n'})
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(machine, "system", lambda: "macos")
    return folder


def test_a_mac_names_its_build_and_only_its_display_devices(mac):
    assert identity.os_build() == "macOS 15.7.7 (24G90)"
    assert identity.gpus() == ["AMD Radeon RX 6900 XT"]


def test_a_new_os_build_or_gpu_makes_verify_stale(mac, make_build, monkeypatch):
    build = make_build("device: mps\ntorch: {url: /nowhere, ref: v2.6.0}\n")
    before = Verify().inputs(build)
    assert not changed_inputs(before, Verify().inputs(build))

    (mac / "sw_vers.txt").write_text("ProductVersion:\t15.7.8\nBuildVersion:\t24G100\n")
    (mac / "ioreg.txt").write_text(IOREG.replace("6900 XT", "580"))
    monkeypatch.setenv("PYTORCH_MPS_DEVICE", "egpu")
    assert list(changed_inputs(before, Verify().inputs(build)).values()) == [
        "OS build changed: macOS 15.7.7 (24G90) → macOS 15.7.8 (24G100)",
        "GPU changed: AMD Radeon RX 6900 XT → AMD Radeon RX 580 (PYTORCH_MPS_DEVICE=egpu)",
    ]


def test_linux_names_a_card_with_its_driver_or_else_by_its_pci_id(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "system", lambda: "linux")
    card = {"class": "0x030000", "vendor": "0x10de", "device": "0x1b81"}
    write_tree(tmp_path / "sys/bus/pci/devices/0000:01:00.0", card)
    assert identity.gpus(tmp_path) == ["PCI 0x10de:0x1b81"]

    driver = {
        "version": "NVRM version: NVIDIA UNIX x86_64 Kernel Module  470.256.02  Thu May  2\n",
        "gpus/0000:01:00.0/information": "Model: \t\t GeForce GTX 1070\nIRQ: 1\n",
    }
    write_tree(tmp_path / "proc/driver/nvidia", driver)
    assert identity.gpus(tmp_path) == ["GeForce GTX 1070 (driver 470.256.02)"]
