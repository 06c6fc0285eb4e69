"""However a file was saved, and whatever was pasted into it, it gives the clean file's result or a name."""

import codecs
import re

import pytest

from rewriter import RewriterError, optimize, simplify

SHADER = """#version 450
#define TWICE(x) \\
    ((x) * 2.0)
layout(location = 0) in float x; // the café's
layout(location = 0) out float y;
void main() {
  // déjà vu
  float a = sin(x * 1.0); // trailing

  /* a block
     comment */
  y = TWICE(a) + 0.0;
}
"""
WAYS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "Latin-1": lambda text: text.encode("latin-1"),
    "UTF-16": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "UTF-16LE, no BOM": lambda text: text.encode("utf-16-le"),
    "UTF-16BE, no BOM": lambda text: text.encode("utf-16-be"),
    "tabs": lambda text: re.sub(r"(?m)^  ", "\t", text).encode(),
    "no final newline": lambda text: text.rstrip().encode(),
}


@pytest.fixture(params=WAYS.values(), ids=WAYS)
def save(request):
    return request.param


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mes données").mkdir()
    return tmp_path / "mes données"


def main_with(body, version=450):
    return f"#version {version}\nin float x; out float y;\nvoid main() {{\n{body}\n}}\n"


def error_of(function, *args, **options):
    with pytest.raises(RewriterError) as caught:
        function(*args, **options)
    return caught.value


def test_a_shader_is_saved_again_as_it_was(save):
    clean = optimize(SHADER, defines={"N": 2})
    assert clean.rewritten == ["main"]
    assert optimize(save(SHADER), defines={"N": 2}).data == save(clean.text)


def test_an_error_keeps_its_place(save):
    error = error_of(optimize, save(SHADER.replace("TWICE(a) +", "oops +")))
    assert error.line == 12


def test_includes_and_preludes(save, folder):
    (folder / "prélude.glsl").write_bytes(save("// é\n#define ONE \\\n  1.0\n"))
    (folder / "moitié.glsl").write_bytes(save("// é\nconst float h = 0.\\\n5;\n"))
    (folder / "a.frag").write_bytes(
        '#include "moitié.glsl"\nfloat f(float x) { return x * h * ONE; }'.encode()
    )
    assert "return x * 0.5;" in optimize(folder / "a.frag", prelude=folder / "prélude.glsl").text


def test_a_folder_is_sorted_into_shaders_and_includes(save, folder, command, tmp_path):
    (folder / "effect.txt").write_bytes(save('// é\n#version 450\n#include "lib\\part.glsl"\n'))
    (folder / "lib").mkdir()
    (folder / "lib" / "part.glsl").write_bytes(save("float f(float x) { return x * 1.0; }\n"))
    run = command("optimize", folder, "-o", tmp_path / "out", "-j", 1)
    assert (run.status, "it is part of other shaders" in run.err) == (0, True)


def test_a_rule_file(save, folder, command):
    text = "// Café.\nundo: tan(atan(x)) \\\n=> x\n  for float ignoring rounding\none: x * \\\n  1 => x\n"
    (folder / "à moi.rules").write_bytes(save(text))
    options = "--no-default-rules", "--rules", folder
    assert command("simplify", "tan(atan(y * 1.0))", *options).out == "y\n"
    assert command("rules", "list", *options).out.endswith(":5: one: x * 1 => x\n")


def test_a_target_file(save, folder):
    (folder / "é.toml").write_bytes(save('# Café.\nextends = "scalar"\n[float]\n  tan = 77\n'))
    assert simplify("tan(x)", target=folder / "é.toml").stats.cost_before == 77


def test_settings(save, folder, command):
    (folder / "rewriter.toml").write_bytes(save("# Café.\n[defines]\n  N = 2\n"))
    (folder / "a.frag").write_bytes(b"")
    assert command("optimize", folder / "a.frag") == (0, "#define N 2\n", "")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_line_may_be_continued_between_any_two_characters(line_end):
    text = "#define F(a) a * 1.0e+0\n/* b */ // c\nfloat f(float x) { x *= 1.0; /* d */ return F(x); }"
    result = optimize("#version 450\n" + f"\\{line_end}".join(line_end if c == "\n" else c for c in text))
    assert result.rewritten == ["f"]
    assert optimize(result.text).unchanged == ["f"]


@pytest.mark.parametrize("comment", ["// a \\\n", "// a \\ ", "// /\\\n// \\/ \\\n", "/\\\n* a *\\\n/"])
@pytest.mark.parametrize("body", ["{}\ny = x * 1.0;", "float a = sin(x); {}\ny = a * a * 1.0;"])
def test_a_comment_that_moves_takes_in_no_code(body, comment):
    text = main_with(body.format(comment))
    assert optimize(text, verify=True).verified_runs


@pytest.mark.parametrize(("version", "rewritten"), [(330, []), (420, ["main"])])
def test_a_comment_that_compilers_end_differently_is_not_touched(version, rewritten):
    result = optimize(main_with("y = x * 1.0; // C:\\\ny *= 2.0;", version))
    assert (result.rewritten, len(result.notes)) == (rewritten, 1 - len(rewritten))


def test_a_macro_is_written_after_a_continued_comment():
    text = optimize("#version 450 // a \\\n b\n", defines={"N": 2}).text
    assert text == "#version 450 // a \\\n b\n#define N 2\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a \u2013 b", "U+2013 (en dash) is not GLSL; did you mean '-'?"),
        ("a \u00d7 b", "U+00D7 (multiplication sign) is not GLSL; did you mean '*'?"),
        ("a \uff0b b", "U+FF0B (fullwidth plus sign) is not GLSL; did you mean '+'?"),
        ("\u201ca + b\u201d", "U+201C (left double quotation mark) is not GLSL"),
        ("a\u200b + b", "U+200B (zero width space) is not GLSL"),
        ("a + 2\u03c0", "U+03C0 (greek small letter pi) is not GLSL"),
    ],
)
def test_a_pasted_character_is_named(text, message):
    assert error_of(simplify, text).message == message
    assert error_of(simplify, "a + b", assume=f"{text} > 0.0").message == message


@pytest.mark.parametrize("space", ["\u00a0", "\u2009", "\u202f"])
def test_any_space_is_a_space(space, tmp_path):
    (tmp_path / "a.rules").write_bytes("r: abs(x) => x for float if x > 0".replace(" ", space).encode())
    options = {"rules": tmp_path, "default_rules": False, "assume": f"y{space}> 1"}
    assert simplify(f"abs({space}y)", **options).text == "y"


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        (
            "rules",
            "r: x * 1 \u21d2 x",
            "1:10: error: U+21D2 (rightwards double arrow) is not part of a rule; did",
        ),
        ("rules", "r: x * 1 => x\n\ufeffs: x + 0 => x", "2:1: error: U+FEFF (zero width no-break space)"),
        ("rules", "r: x \u2212 0 => x", "1:6: error: U+2212 (minus sign)"),
        (
            "target",
            "extends = \u201cscalar\u201d",
            "1:11: error: U+201C (left double quotation mark) is not TOML",
        ),
        ("target", "lanes\u00a0= 4", "1:6: error: U+00A0 (no-break space) is not TOML"),
    ],
)
def test_a_character_pasted_into_a_file_is_named(option, text, message, tmp_path):
    (tmp_path / "file").write_bytes(text.encode())
    assert message in str(error_of(simplify, "x", **{option: tmp_path / "file"}))


@pytest.mark.parametrize("argv", [("simplify", "x", "\u2014exact"), ("optimize", "a.frag", "\u2013o", "b")])
def test_a_dash_pasted_into_an_option_is_named(command, argv):
    run = command(*argv)
    assert (run.status, "dash) is not" in run.err) == (2, True)
