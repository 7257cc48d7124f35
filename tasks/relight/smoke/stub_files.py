"""The files through which the trial folder and its stub maker talk, in one folder a project."""

PLAN = "plan"
"""Which objects are real, and which tools to use."""
SOURCES = "sources"
"""The source files of each of torch's objects. Only links read it."""
STUB = "stub.o"
STUBBED_PROGRAM = "stubbed-program"
"""Exists once a program, and not a library, has been linked with stubs."""
STUB_SOURCE = '__attribute__((weak)) char relight_stub[] = "a stub of the smoke test";\n'


def read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()
