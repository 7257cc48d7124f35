import pytest

from relight.variant.program import Program


@pytest.mark.parametrize(
    ("text", "script", "arguments"),
    [
        ("train.py", "train.py", ()),
        ("my work/it's.py", "my work/it's.py", ()),
        ("train.py --name 'two words' --lr=1", "train.py", ("--name", "two words", "--lr=1")),
        ("python3 -u train.py -u", "train.py", ("-u",)),
        ("/usr/bin/python3.12 train.py", "train.py", ()),
        ('"my work/it\'s.py" x', "my work/it's.py", ("x",)),
        ("train.py --separator '|'", "train.py", ("--separator", "|")),
    ],
)
def test_a_script_runs_in_its_own_folder(tmp_path, text, script, arguments):
    path = tmp_path.resolve() / script
    path.parent.mkdir(exist_ok=True)
    path.touch()
    assert Program.parse(text, tmp_path) == Program(str(path), path.parent, arguments)


def test_a_module_runs_where_it_was_typed(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "/home/me")
    program = Program.parse("python -m mine.train ~/data", tmp_path)
    assert (program, program.is_module) == (
        Program("mine.train", tmp_path, ("/home/me/data",)),
        True,
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("train.py 'open", "every quote closed"),
        ("train.py | tee log", "without pipes"),
        ("cd work && python train.py", "second command"),
        ("SEED=1 python train.py", "environment variables"),
        ("python -m", "a Python script"),
        ("a\0b", "a Python script"),
    ],
)
def test_what_only_a_shell_could_run_is_refused(tmp_path, text, words):
    with pytest.raises(ValueError, match=words):
        Program.parse(text, tmp_path)
