import pytest

from relight.variant.mirror import Mirror

URL = "https://example.com/pytorch/vision.git"


@pytest.mark.parametrize(
    "place", ["example.com/pytorch/vision.git", "pytorch/vision", "vision.git"]
)
@pytest.mark.parametrize("url", [URL, "git@example.com:pytorch/vision", URL[:-4] + "/"])
def test_a_folder_holds_a_repository_under_any_ending_of_its_url(place, url, tmp_path):
    (tmp_path / "镜像 dir" / place).mkdir(parents=True)
    assert Mirror.parse("镜像 dir", tmp_path).redirect(url) == f"file://{tmp_path}/镜像 dir/{place}"


@pytest.mark.parametrize("url", [URL, "https://example.com/../../vision"])
def test_a_folder_leads_nowhere_else_even_for_what_it_lacks(url, tmp_path):
    assert Mirror.parse(".", tmp_path).redirect(url) == f"file://{tmp_path}/vision"


def test_the_longest_prefix_wins(tmp_path):
    text = "https://example.com/=https://all.test/, https://example.com/pytorch/=copies/"
    mirror = Mirror.parse(text, tmp_path)
    assert mirror.redirect(URL) == f"{tmp_path}/copies/vision.git"
    assert mirror.redirect("https://example.com/fmt") == "https://all.test/fmt"
    assert mirror.redirect("https://example.org/fmt") == "https://example.org/fmt"


@pytest.mark.parametrize("text", ["missing", "a=", "=b", "a=--depth", "a=helper::address"])
def test_what_is_no_mirror(text, tmp_path):
    with pytest.raises(ValueError, match="FROM=TO"):
        Mirror.parse(text, tmp_path)
