"""A copy of read-only memory that is read at a computed index goes, in both formats."""

import re

import pytest

import rewriter
from tests.support.khronos import assembled, compiled, disassembled, optimised
from tests.support.spirv_machine import behaviours, difference

HEAD = """#version 450
layout(location = 0) flat in int i;
layout(location = 1) flat in int given[4];
layout(location = 0) out int color;
struct Item { int n; int w[4]; };
layout(binding = 0) uniform U { Item items[4]; int long_table[70]; bool flags[4]; } u;
layout(binding = 1) readonly restrict buffer F { Item items[4]; } frozen;
layout(binding = 2) buffer B { Item items[4]; } data;
int global[4];
int pick(int table[4], int at) { return table[at & 3]; }
int weight(Item item, int at) { return pick(item.w, at) + item.n; }
"""
GOES = {
    "whole": "Item c[4] = u.items; color = c[i & 3].w[i >> 2 & 3];",
    "long": "int c[70] = u.long_table; color = c[i & 63] + c[69];",
    "nested calls": "color = weight(u.items[i & 3], i >> 2);",
    "input": "color = pick(given, i);",
    "global": "global = u.items[1].w; color = global[i & 3];",
    "loop": "int c[4]; for (int k = 0; k < 4; k++) c[k] = u.items[k].n; color = c[i & 3];",
    "restrict": "Item c = frozen.items[i & 3]; data.items[0].n = 1; color = c.w[i >> 2 & 3];",
    "unwritten": "Item c = data.items[i & 3]; color = c.w[i >> 2 & 3];",
}
STAYS = {
    "written": "int c[4] = u.items[0].w; c[1] = i; color = c[i & 3];",
    "original written": "Item c = data.items[0]; data.items[0].w[i & 3] = 7; color = c.w[i & 3];",
}


def shader(body):
    return f"{HEAD}void main() {{ {body} }}\n"


def has_local(module):
    return bool(re.search(r"OpVariable %\w+ (Function|Private)", disassembled(module)))


@pytest.mark.parametrize("env", ["vulkan1.0", "vulkan1.2"])  # item by item, and with OpCopyLogical
@pytest.mark.parametrize("name", [*GOES, *STAYS])
def test_spirv(name, env):
    module = compiled(shader((GOES | STAYS)[name]), "frag", env=env)
    new = optimised(module, env)
    assert has_local(new) == (name in STAYS)
    assert difference(behaviours(module), behaviours(new)) is None


def test_bools_are_converted_where_they_are_read():
    module = compiled(shader("bool c[4] = u.flags; color = c[i & 3] ? 5 : i;"), "frag", env="vulkan1.0")
    new = optimised(module)
    assert not has_local(new)
    assert difference(behaviours(module), behaviours(new)) is None


def test_copy_memory():
    text = disassembled(compiled(shader("int c[4] = given; color = c[i & 3];"), "frag"))
    text, count = re.subn(r"%\w+ = OpLoad %\w+ %given\s+OpStore %c %\w+", "OpCopyMemory %c %given", text)
    assert count == 1
    assert not has_local(optimised(assembled(text)))


@pytest.mark.parametrize("name", GOES)
def test_glsl(name):
    main = rewriter.optimize(shader(GOES[name]), stage="frag", verify=True).text.partition("void main")[2]
    assert not re.search(r"\bc[\[.]|global|pick|weight", main)
