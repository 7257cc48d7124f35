import re
import subprocess
import sys

import pytest

from relight.variant.settings import NAMES
from support import CHECKOUT, git

PAGES = [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/**/*.md")]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def leads_somewhere(folder, link):
    name, _, anchor = link.partition("#")
    page = folder / name
    if not anchor or not page.is_file():
        return page.exists()
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return anchor in (re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings)


@pytest.fixture(scope="module")
def manual():
    """The words that the manual sets as code."""
    text = "\n".join(prose(page) for page in CHECKOUT.glob("docs/*.md"))
    return set(re.findall(r"[\w-]+=?", " ".join(re.findall(r"`(.+?)`", text))))


def test_every_relative_link_leads_somewhere():
    links = [
        (page, page.name + link if link.startswith("#") else link)
        for page in PAGES
        for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page))
    ]
    assert links
    assert [(page, link) for page, link in links if not leads_somewhere(page.parent, link)] == []


def test_every_page_that_the_code_names_exists():
    pattern = r"\bdocs/[A-Za-z0-9/._-]+\.md(#[a-z0-9-]+)?"
    found = git(CHECKOUT, "grep", "-oE", pattern, "--", ":!tests", ":!patches").splitlines()
    assert [each for each in found if not leads_somewhere(CHECKOUT, each.rpartition(":")[2])] == []


def test_every_task_is_in_the_manual(manual, tmp_path):
    command = [sys.executable, CHECKOUT / "dodo.py", "list", "--quiet", "variant=demo"]
    tasks = subprocess.check_output([*command, f"artifacts={tmp_path}"], text=True).split()
    assert "compile" in tasks
    assert set(tasks) - manual == set()


def test_every_variable_is_in_the_manual(manual):
    assert {f"{name}=" for name in NAMES} - manual == set()
