"""The page of `--report`."""

from html.parser import HTMLParser
from pathlib import Path

import pytest

from tests.support.khronos import compiled
from tests.support.projects import CHEAP, COSTLY, make, shader, tree

pytestmark = pytest.mark.usefixtures("workspace")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, text):
        self.texts.append(text)


def test_shaders_come_by_saving_with_both_texts_and_the_rules(command):
    make(files := {"a.frag": CHEAP, "b.frag": COSTLY, "c.frag": shader("exp(log(x))")})
    assert command("optimize", *files, "--report", "r.html", "-q", "-j1") == (0, "", "")
    texts = Page("r.html").texts
    assert [text for text in texts if text in files] == ["c.frag", "b.frag", "a.frag"]
    assert {"    y = exp(log(x));", "    y = x;", "exp-of-log"} <= set(texts)
    assert tree(".").items() > files.items()


def test_shader_text_stays_text_and_nothing_is_loaded(command):
    markup = "</td></pre><script>alert(1)</script><img src=x> &lt; <!-- body -->"
    make({"a&amp;.frag": COSTLY.replace("void", f"// {markup}\nvoid"), "b.frag": markup})
    command("optimize", "a&amp;.frag", "b.frag", "--report", "r.html", "-j1")
    page = Page("r.html")
    assert page.tags.isdisjoint({"script", "img", "link"})
    assert page.attributes.isdisjoint({"src", "href"})
    assert sum(markup in text for text in page.texts) == 3  # before, after, and in the error
    assert "a&amp;.frag" in page.texts


def test_a_module_is_shown_as_instructions(command):
    text = "#version 450\nlayout(location=0) in float x; layout(location=0) out float y;"
    make({"a.spv": compiled(f"{text} void main() {{ y = sin(x) * 2.5 * 3.0; }}", "frag")})
    command("optimize", "a.spv", "-o", "b.spv", "--report", "r.html")
    shown = "\n".join(Page("r.html").texts)
    assert all(part in shown for part in ("OpExtInst Sin", "OpStore %y", " 2.5\n", " 7.5\n"))
