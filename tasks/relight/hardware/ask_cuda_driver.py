"""A script that prints, as JSON, what NVIDIA's driver says of itself and of the cards.

nvidia-smi will not do: macOS has none, and the last driver for Kepler is too old to give a card's
compute capability. It runs apart, because a broken driver can crash or hang its caller.
"""

from __future__ import annotations

import ctypes
import json
import sys

_CAPABILITY_MAJOR, _CAPABILITY_MINOR = 75, 76


def describe(driver: ctypes.CDLL) -> dict[str, object]:
    def number(function: str, *arguments: int) -> int:
        answer = ctypes.c_int()
        getattr(driver, function)(ctypes.byref(answer), *arguments)
        return answer.value

    error = driver.cuInit(0)
    version = number("cuDriverGetVersion")
    cards = []
    for index in range(0 if error else number("cuDeviceGetCount")):
        device = number("cuDeviceGet", index)
        name = ctypes.create_string_buffer(256)
        driver.cuDeviceGetName(name, len(name), device)
        major = number("cuDeviceGetAttribute", _CAPABILITY_MAJOR, device)
        minor = number("cuDeviceGetAttribute", _CAPABILITY_MINOR, device)
        cards.append([name.value.decode(errors="replace"), f"{major}.{minor}"])
    return {"version": f"{version // 1000}.{version % 1000 // 10}", "error": error, "cards": cards}


if __name__ == "__main__":
    print(json.dumps(describe(ctypes.CDLL(sys.argv[1]))))
