import pytest

from relight.system.errors import RelightError
from wheel_support import elf, needs_linux, run

pytestmark = needs_linux


def test_an_executable_stack_is_refused_and_linking_again_fixes_it(shop, tmp_path):
    unmarked = tmp_path / "unmarked.o"
    run("as", "-o", unmarked, stdin="nop\n")
    elf(shop.torch / "libcore.so", "", unmarked, "-Wl,-z,execstack")
    with pytest.raises(RelightError, match=r"libcore\.so needs an executable stack") as caught:
        shop.finish()
    option = next(word for word in caught.value.fix.split() if word.startswith("-Wl,"))
    elf(shop.torch / "libcore.so", "", unmarked, option)
    assert shop.finish().is_file()


def test_a_bundled_library_is_held_to_it_too(shop):
    elf(shop.torch / "_C.so", "", elf(shop.prefix_lib / "libold.so", "", "-Wl,-z,execstack"))
    with pytest.raises(RelightError, match=r"(?s)libold\.so needs an exec.*--clear-execstack"):
        shop.finish()


def test_a_program_may_have_one(shop):
    run("cc", "-xc", "-", "-Wl,-z,execstack", "-o", shop.torch / "tool", stdin="int main() {}")
    assert shop.finish().is_file()
