"""No output replaces a file that the run reads, or another output, under any name."""

import os

import pytest

from tests.support.projects import CHEAP, COSTLY, INCLUDER, make, shader, tree

pytestmark = [
    pytest.mark.usefixtures("workspace"),
    pytest.mark.skipif(os.name == "nt", reason="needs links"),
]

FILES = {
    "in/a.frag": COSTLY,
    "in/b.frag": INCLUDER,
    "in/notes.txt": "notes",
    "inc/gain.h": '#inc\\\nlude /* the value */ "value.h"',
    "inc/value.h": "#define GAIN 2.0",
    "engine.h": "uniform float u;",
    "mine/my.rules": "// none yet",
    "my.toml": 'extends = "scalar"\n',
    "rewriter.toml": 'rules = "mine"\ntarget = "my.toml"\nprelude = "engine.h"\ninclude_dirs = "inc"\n',
}


def linked(make_link, target, link):
    os.makedirs(os.path.dirname(link) or ".", exist_ok=True)
    make_link(os.path.abspath(target), link)
    return link


ALIASES = {
    "itself": lambda path: path,
    "dots": lambda path: os.path.abspath("missing") + f"/../{path}",
    "symbolic link": lambda path: linked(os.symlink, path, "alias"),
    "hard link": lambda path: linked(os.link, path, "alias"),
    "linked folder": lambda path: f"{linked(os.symlink, '.', 'alias')}/{path}",
}


def assert_refused(command, *argv, naming, **options):
    before = tree(".")
    run = command(*argv, **options)
    assert (run.status, run.out, tree(".")) == (2, "", before)
    assert "needs a file of its own" in run.err
    assert naming in run.err


@pytest.mark.parametrize("alias", ALIASES.values(), ids=ALIASES)
@pytest.mark.parametrize("flag", ["-o", "--report", "--depfile", "--graph"])
@pytest.mark.parametrize("path", ["inc/value.h", "engine.h", "mine/my.rules", "my.toml", "rewriter.toml"])
def test_a_file_that_is_read_is_not_written(command, path, flag, alias):
    make(FILES)
    assert_refused(command, "optimize", "in/b.frag", "-o", "b.frag", flag, alias(path), naming=path)


@pytest.mark.parametrize("make_link", [os.symlink, os.link])
@pytest.mark.parametrize("path", ["in/a.frag", "in/b.frag", "in/notes.txt", "inc/value.h", "mine/my.rules"])
def test_an_output_folder_that_links_to_a_source(command, path, make_link):
    make(FILES)
    linked(make_link, path, "out/b.frag")
    assert_refused(command, "optimize", "in", "-o", "out", "-j1", naming=path)


@pytest.mark.parametrize("path", ["in/a.frag", "inc/gain.h"])
def test_a_copy_does_not_follow_a_link_to_a_source(command, path):
    make(FILES)
    linked(os.symlink, path, "out/notes.txt")
    assert_refused(command, "optimize", "in", "-o", "out", "-j1", naming=path)


@pytest.mark.parametrize("path", ["in/b.frag", "in/notes.txt"])
def test_a_link_to_a_source_that_the_run_does_not_read(command, path):
    make(FILES)
    linked(os.symlink, path, "out/a.frag")
    assert_refused(command, "optimize", "in/a.frag", "-o", "out", naming=path)


def test_a_link_that_leads_elsewhere_is_followed(command):
    make(FILES | {"deployed/a.frag": "old"})
    linked(os.symlink, "deployed/a.frag", "out/a.frag")
    assert command("optimize", "in/a.frag", "-o", "out").status == 0
    assert tree("deployed") == tree("out") != {}
    assert os.path.islink("out/a.frag")


@pytest.mark.parametrize(("link", "given"), [("out/a.frag", "in/a.frag"), ("out", "in")])
def test_a_link_from_the_output_to_its_own_input(command, link, given):
    make(FILES)
    linked(os.symlink, given, link)
    assert_refused(command, "optimize", given, "-o", "out", naming="in/a.frag")


@pytest.mark.parametrize(
    "flags", [("-o", "--report"), ("-o", "--depfile"), ("--report", "--depfile"), ("--depfile", "--graph")]
)
@pytest.mark.parametrize("alias", ["itself", "dots", "symbolic link", "linked folder"])
def test_two_outputs_do_not_share_a_new_file(command, flags, alias):
    make({"a.frag": COSTLY})
    argv = "-o", "b.frag", flags[0], "new", flags[1], ALIASES[alias]("new")
    assert_refused(command, "optimize", "a.frag", *argv, naming=flags[1])


def test_an_include_of_standard_input(command):
    make(FILES)
    assert_refused(command, "optimize", "-", "-o", "inc/value.h", stdin=INCLUDER.encode(), naming="value.h")


def test_an_include_that_this_run_skips_or_does_not_reach(command):
    make({"a.frag": shader("x", '#error no\n#if 0\n#include "old.h"\n#endif\n'), "old.h": "// kept"})
    assert_refused(command, "optimize", "a.frag", "--report", "old.h", naming="old.h")


@pytest.mark.parametrize("path", ["mine/my.rules", "my.toml"])
def test_the_graph_of_an_expression(command, path):
    make(FILES)
    argv = "--rules", "mine", "--target", "my.toml", "--graph", path
    assert_refused(command, "simplify", "x + 0.0", *argv, naming=path)


@pytest.mark.parametrize("given", ["in/a.frag", "in"])
def test_an_input_that_is_named_as_its_own_output_is_replaced(command, given):
    make(FILES)
    assert command("optimize", given, "-o", f"./{given}", "-j1").status == 0
    assert tree("in")["a.frag"] == CHEAP


def test_outputs_may_share_a_device(command):
    make({"a.frag": COSTLY})
    assert command("optimize", "a.frag", "-o", os.devnull, "--report", os.devnull).status == 0


def test_a_report_inside_the_input_folder_is_no_input_of_the_next_run(command):
    make({"a.frag": COSTLY})
    assert [command("optimize", ".", "-o", "out", "--report", "r.html").status for _ in range(2)] == [0, 0]
    assert tree("out") == {"a.frag": CHEAP}
