import json

from relight.compiler import object_log
from relight.launcher.settings import OBJECT_LOG
from relight.system import files
from relight.workspace.layout import Layout


def row(name, source, cpu, **changes):
    made = {"event": "object", "project": "torch", "name": name, "source": source, "cpu": cpu}
    return {**made, "family": "a", "peak_bytes": 1, "cached": False, "fell_back": False, **changes}


def summary_of(folder, *rows):
    layout = Layout(folder)
    files.write(layout.tools / OBJECT_LOG, "".join(json.dumps(each) + "\n" for each in rows))
    return object_log.summarise(layout, {each["name"] for each in rows}, 0)


def test_a_hit_keeps_the_real_cost_but_not_an_earlier_tunings_fallback(tmp_path):
    facts = summary_of(
        tmp_path,
        row("build/a.cpp.o", "a.cpp", 20, fell_back=True),
        row("build/a.cpp.o", "a.cpp", 0.1, cached=True, family="alone"),
    )
    assert facts["families"] == {"alone": {"objects": 1, "cpu_seconds": 20}}
    assert facts["fallbacks"] == []
    assert facts["cache"] == {"hits": 1, "misses": 0}


def test_the_slowest_files_name_a_kernels_cpu_level(tmp_path):
    facts = summary_of(
        tmp_path,
        row("build/cpu/Copy.cpp.DEFAULT.cpp.o", "cpu/Copy.cpp", 2),
        row("build/cpu/Copy.cpp.AVX2.cpp.o", "cpu/Copy.cpp", 3),
        row("build/onnx.pb.cc.o", "onnx.pb.cc", 1),
    )
    sources = [each["source"] for each in facts["slowest"]]
    assert sources == ["cpu/Copy.cpp (AVX2)", "cpu/Copy.cpp (DEFAULT)", "onnx.pb.cc"]
