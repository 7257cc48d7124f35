import html
import os
import re
from pathlib import Path

from relight.verify.bench.results import write_bench
from relight.verify.record import write_record
from relight.verify.report.page import write_report
from relight.workspace.layout import Layout
from relight.workspace.stamps import Stamps
from verify_support import bench_of, outcome, record_of, timing

TIMINGS = (
    timing("matmul", 3000, "cpu", 0.54, form="float32"),
    timing("matmul", 3000, "mps", 0.0054, form="float32"),
    timing("linear", 64, "cpu", 1e-4),
    timing("linear", 64, "mps", 1e-3),
)


def page_of(folder, record=None, bench=None):
    if record:
        write_record(folder, record)
    if bench:
        write_bench(folder, bench)
    write_report(folder)
    return (folder / "report.html").read_text()


def test_the_page_loads_nothing_and_shows_hostile_text_as_text(tmp_path):
    failed = outcome("linear", "wrong", detail='<img src="x">', script="assert a < b")
    page = page_of(tmp_path, record_of(failed, gpu="<script>"), bench_of(*TIMINGS))
    assert not re.search(r"<(script|img|link|iframe)|url\(|@import", page)
    assert '<img src="x">' in html.unescape(page)
    assert "assert a &lt; b" in page


def test_the_page_does_not_name_its_user(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "/Users/someone")
    page = page_of(tmp_path, record_of(subject=f"{Path.home()}/env/bin/python"))
    assert "someone" not in page
    assert "~/env/bin/python" in page


def test_the_page_holds_no_credentials(tmp_path):
    url = "https://me:hunter2@example.org/a?b=c&token=hunter2"
    page = page_of(tmp_path, record_of(outcome("linear", "wrong", detail=url), build_settings=url))
    assert "hunter2" not in page
    assert "https://example.org/a?***" in page


def test_a_line_chart_spans_whole_powers_of_ten(tmp_path):
    larger = (timing("linear", 640, "cpu", 1e-2), timing("linear", 640, "mps", 1e-3))
    page = page_of(tmp_path, bench=bench_of(*TIMINGS, *larger))
    assert [line.split() for line in re.findall('points="(.*?)"', page)] == [
        ["70.0,236.0", "690.0,86.7"],
        ["70.0,161.3", "690.0,161.3"],
    ]


def test_bars_are_as_long_as_their_figures(tmp_path):
    page = page_of(tmp_path, bench=bench_of(*TIMINGS))
    assert re.findall(r'<i class="(\w+)" style="width:([\d.]+)%', page) == [
        ("cpu", "1.0"),
        ("gpu", "100.0"),
    ]
    assert "10.0 TFLOP/s" in page
    assert "Not verified" in page


def test_timings_of_other_wheels_are_left_out(tmp_path):
    write_bench(tmp_path, bench_of(*TIMINGS, wheels={"torch.whl": "old"}))
    os.utime(tmp_path / "bench.json", (0, 0))
    page = page_of(tmp_path, record_of())
    assert "Verified on" in page
    assert "TFLOP" not in page


def test_the_page_shows_where_the_compile_time_went(tmp_path):
    facts = {
        "objects": 30,
        "families": {
            "aten": {"objects": 20, "cpu_seconds": 900},
            "jit": {"objects": 10, "cpu_seconds": 2700},
        },
        "slowest": [{"source": "RegisterCPU.cpp", "cpu_seconds": 125}],
        "cache": {"hits": 6, "misses": 24},
        "fallbacks": ["odd.cpp"],
    }
    stamps = Stamps(Layout(tmp_path))
    stamps.write("fetch-source", {}, [], {}, 60)
    stamps.write("compile", {}, [], facts, 1800)
    text = " ".join(re.sub("<.*?>", " ", page_of(tmp_path, record_of())).split())
    assert "fetch-source 1m00s compile 30m00s" in text
    assert "jit 45m00s, 75%, 10 objects aten 15m00s, 25%, 20 objects" in text
    for expected in ("6 of 30 (20%). A hit counts with", "RegisterCPU.cpp 2m05s", "odd.cpp"):
        assert expected in text
