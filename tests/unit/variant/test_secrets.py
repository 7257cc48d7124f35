import pytest

from relight.system.paths import CONFIG
from relight.variant.document import read_document
from relight.variant.secrets import shown_flags, shown_value


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ANY_NAME", "hunter2"),
        ("USE_KEY", "hunter2"),
        ("CXXFLAGS", "-O2 -DKEY=hunter2"),
        ("CXXFLAGS", "-D KEY=hunter2"),
        ("CXXFLAGS", '-DKEY="a hunter2 b" -g'),
        ("CXXFLAGS", '"-DKEY=a hunter2" -g'),
        ("CXXFLAGS", "-DKEY=hunter2=="),
        ("CXXFLAGS", "-DKEY=hunter2=1"),
        ("CMAKE_ARGS", "-DKEY:STRING=hunter2"),
        ("NVCC_FLAGS", "-Xcompiler=-DKEY=hunter2"),
        ("LDFLAGS", "-Wl,--defsym=key=hunter2"),
        ("CC", "licensed-cc --key hunter2"),
        ("CMAKE_PREFIX_PATH", "https://me:hunter2@example.org/"),
    ],
)
def test_an_unknown_value_is_hidden_and_a_change_to_it_still_shows(name, value):
    assert "hunter2" not in shown_value(name, value)
    assert shown_value(name, value) != shown_value(name, value.replace("hunter2", "hunter3"))


def flags_in(data):
    if isinstance(data, dict):
        yield from [data["flags"]] if isinstance(data.get("flags"), dict) else []
        data = list(data.values())
    for each in data if isinstance(data, list) else ():
        yield from flags_in(each)


def test_every_shipped_flag_is_shown():
    paths = [*CONFIG.glob("**/variants/**/*.yaml"), *CONFIG.glob("**/toolchains/*.yaml")]
    for flags in (each for path in paths for each in flags_in(read_document(path).data)):
        given = {name: value for name, value in flags.items() if value is not None}
        assert shown_flags(given) == given
