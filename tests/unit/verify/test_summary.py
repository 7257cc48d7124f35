import json

from relight.system.files import FORMAT
from relight.verify.record import Mend, Workaround, read_record
from relight.verify.summary import conclude, headline
from verify_support import WHEELS, outcome, record_of


def test_only_a_gpu_counts_as_verified():
    assert headline(record_of()) == "Verified on AMD Radeon RX 6900 XT (mps)."
    assert "not verified on the GPU" in headline(record_of(device="cpu", on_gpu=False))


def test_unsupported_fails_only_where_it_is_required():
    assert record_of(outcome("bicubic", "unsupported")).passed
    assert not record_of(outcome("linear", "unsupported", required=True)).passed


def test_every_failure_is_named_however_many_there_are(tmp_path, job):
    names = [f"linear {n}" for n in range(40)]
    conclude(record_of(*(outcome(name, "wrong") for name in names)), tmp_path, job)
    assert {f"WRONG: {name}" for name in names} <= set(job.screen.notes)


def test_a_workaround_that_failed_is_not_offered_as_one(tmp_path, job):
    tried = [
        Workaround(advice="Use mm.", code="", status="wrong"),
        Workaround(advice="Use the CPU.", code="", status="passed"),
    ]
    conclude(record_of(outcome("linear", "wrong", workarounds=tried)), tmp_path, job)
    assert [note.split(": ")[-1] for note in job.screen.notes if "it works" in note] == [
        "Use the CPU."
    ]


def test_verify_json_holds_the_verdict_and_the_wheels(tmp_path, job):
    record = record_of(outcome("a"), outcome("b", "timed out"))
    conclude(record, tmp_path, job)
    stored = json.loads((tmp_path / "verify.json").read_text())
    assert (stored["format"], stored["passed"], stored["wheels"]) == (FORMAT, False, WHEELS)
    assert (stored["counts"]["passed"], stored["counts"]["timed out"]) == (1, 1)
    assert read_record(tmp_path) == record


def test_a_pass_that_needs_mends_says_so_and_what_each_costs(tmp_path, job):
    mend = Mend(op="aten::linear", device="mps", route="equivalent", symptom="wrong", cures="a")
    mend.seconds, mend.seconds_before = 2e-4, 1e-4
    record = record_of(mends=[mend])
    conclude(record, tmp_path, job)
    assert headline(record).endswith("(mps): passed with 1 mend.")
    assert any(note.endswith("200 µs, against 100 µs.") for note in job.screen.notes)
    assert read_record(tmp_path).mends == [mend]


def test_one_faulty_op_does_not_bury_the_next(tmp_path, job):
    failures = [outcome(f"add {n}", "wrong", op="add") for n in range(300)]
    conclude(record_of(*failures, outcome("erf 1", "wrong", op="erf")), tmp_path, job)
    assert {"WRONG: erf 1", "More failures, in the report: 295 of add"} <= set(job.screen.notes)
