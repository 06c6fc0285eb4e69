"""Small fragment modules, and what their listings show once they are optimised."""

import re

from tests.support.khronos import assembled, compiled, disassembled, optimised

FRAGMENT = """#version 460
{extensions}
layout(location = 0) in vec4 v;
layout(location = 1) flat in ivec4 n;
layout(location = 0) out vec4 color;
{before}
void main() {{ {body} }}
"""


def fragment(body, before="", *flags, extensions=(), env="vulkan1.1"):
    enabled = "".join(f"#extension GL_{name} : require\n" for name in extensions)
    return compiled(FRAGMENT.format(extensions=enabled, before=before, body=body), "frag", *flags, env=env)


def listing(module, **options):
    return disassembled(optimised(module, **options))


def code_of(text):
    """The instructions inside functions, with an extended one named as in its set."""
    lines = text[text.index("OpFunction ") :].splitlines()
    return [re.search(r"ExtInst \S+ \S+ (\w+)|$", x)[1] or re.search(r"Op(\w+)", x)[1] for x in lines]


def decorated(text, decoration):
    """The instructions whose results have it."""
    ids = re.findall(rf"OpDecorate (\S+) {decoration}", text)
    return sorted(re.search(rf"^{id_} = Op(\w+)", text, re.MULTILINE)[1] for id_ in ids)


def with_lines(module, after, *added, env="vulkan1.1"):
    """The module, with lines of assembly after each of the first lines that match."""
    text = disassembled(module)
    for pattern, line in zip(after, added, strict=True):
        text, count = re.subn(f"({pattern}.*\n)", rf"\1{line}\n", text, count=1)
        assert count
    return assembled(text, env)
