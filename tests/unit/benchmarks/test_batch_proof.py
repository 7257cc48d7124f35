"""The proof of a unity batch, on files that compile together but would change their meaning."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from batch_proof import OPTIONS, Prover, can_be_proved
from support import write_tree

CLANG = shutil.which("clang++-19") or shutil.which("clang++")
HEADERS = {
    "build/.keep": "",
    "leak.h": "#define LIMIT 9",
    "counter.h": "#pragma once\nstatic int count;",
    "inline.h": """#pragma once
[[gnu::always_inline]] inline int one(int n) { return n + 1; }
[[gnu::always_inline]] inline long two(long n) { return n + 2; }""",
}
INNOCENT = 'const char* words[] = {"a", __FILE__};\nint third() { return [] { return 3; }(); }'


def batches_of(tmp_path, first, second):
    write_tree(tmp_path, {**HEADERS, "a.cpp": first, "b.cpp": second, "c.cpp": INNOCENT})
    with ThreadPoolExecutor(2) as pool:
        prover = Prover(tmp_path, [CLANG, "-fPIC", *OPTIONS], tmp_path, pool)
        return list(prover.choose(["a.cpp", "b.cpp", "c.cpp"]))


@pytest.mark.skipif(not CLANG or sys.platform != "linux", reason="it needs clang and ELF")
class TestProver:
    @pytest.mark.parametrize(
        ("first", "second"),
        [
            ("static int f(int) { return 1; }", "static int f(long) { return 2; } int b = f(0);"),
            ('#include "leak.h"', "#ifndef LIMIT\n#define LIMIT 1\n#endif\nint b = LIMIT;"),
            (
                "namespace n { int f(int); } using namespace n;",
                "int f(double); int b() { return f(1); }",
            ),
            (
                '#include "counter.h"\nint a() { return ++count; }',
                '#include "counter.h"\nint b() { return ++count; }',
            ),
            ("static int same() { return 1; }", "static int same() { return 2; } int b = same();"),
        ],
        ids=["overload", "macro", "using", "variable", "clash"],
    )
    def test_a_file_that_another_would_change_stays_out(self, tmp_path, first, second):
        assert batches_of(tmp_path, first, second) == [["a.cpp", "c.cpp"]]

    def test_a_file_s_own_macro_ends_with_it(self, tmp_path):
        first = "#define N 1\nint a() { return [] { return N; }(); }"
        second = "const int N = 2;\nint b() { return [] { return N; }(); }"
        assert batches_of(tmp_path, first, second) == [["a.cpp", "b.cpp", "c.cpp"]]

    def test_the_order_in_which_inline_functions_are_first_used_does_not_count(self, tmp_path):
        first = '#include "inline.h"\nlong a(int n) { return one(n) + two(n); }'
        second = '#include "inline.h"\nlong b(int n) { return two(n) + one(n); }'
        assert batches_of(tmp_path, first, second) == [["a.cpp", "b.cpp", "c.cpp"]]


def test_code_that_the_proof_cannot_see_keeps_a_file_out():
    assert can_be_proved(b"#ifndef AT_PER_OPERATOR_HEADERS // USE_CUDA\n#endif")
    assert not can_be_proved(b"#if defined(_WIN32) || \\\n defined(USE_CUDA)\n#endif")
    assert not can_be_proved(b"try {} catch (...) {}")
