"""Prints rewriter/spirv/grammar.txt, from the machine-readable grammar of a SPIRV-Headers installation.

python scripts/spirv_grammar.py PREFIX/include/spirv/unified1 > rewriter/spirv/grammar.txt
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HEADER = """\
# The numbers and operand layouts of SPIR-V {major_version}.{minor_version}, revision {revision}.
# scripts/spirv_grammar.py derives them from the grammar that The Khronos Group publishes in SPIRV-Headers.
# A heading names a table. A row is a number, a name and the operands: ? is optional, and * repeats."""

# Enumerations whose members the optimiser tells apart. Those with operands are listed too.
NAMED = ("BuiltIn", "Capability", "ExecutionModel", "StorageClass")
EXTENDED_SETS = {
    "GLSL.std.450": "glsl.std.450",
    "NonSemantic.Shader.DebugInfo": "nonsemantic.shader.debuginfo",
}
OPERANDS = {
    "IdResultType": "type",
    "IdResult": "result",
    "LiteralString": "string",
    "LiteralContextDependentNumber": "word*",
    "LiteralExtInstInteger": "extended",
    "LiteralSpecConstantOpInteger": "opcode",
    "PairLiteralIntegerIdRef": "case",
    "PairIdRefLiteralInteger": "id,word",
    "PairIdRefIdRef": "id,id",
}


def lines(folder: Path) -> Iterator[str]:
    """Yield the lines of grammar.txt, from the JSON grammars in this folder."""
    core = json.loads((folder / "spirv.core.grammar.json").read_text(encoding="utf-8"))
    listed = {
        kind["kind"]: kind
        for kind in core["operand_kinds"]
        if kind["kind"] in NAMED or any("parameters" in x for x in kind.get("enumerants", ()))
    }

    def row(number: int, name: str, operands: list[dict[str, Any]]) -> str:
        kinds = (x["kind"] for x in operands)
        words = (OPERANDS.get(x, x if x in listed else "id" if x.startswith("Id") else "word") for x in kinds)
        return " ".join([str(number), name, *(x + y.get("quantifier", "") for x, y in zip(words, operands))])

    yield HEADER.format(**core)
    for group in dict.fromkeys(x["class"] for x in core["instructions"]):
        yield f"[instructions {group.strip('@')}]"
        members = (x for x in core["instructions"] if x["class"] == group)
        yield from (row(x["opcode"], x["opname"].removeprefix("Op"), x.get("operands", [])) for x in members)
    for name, kind in listed.items():
        yield f"[{'flags' if kind['category'] == 'BitEnum' else 'enumeration'} {name}]"
        for x in kind["enumerants"]:
            yield row(int(str(x["value"]), 0), x["enumerant"], x.get("parameters", []))
    for name, file in EXTENDED_SETS.items():
        yield f"[enumeration {name}]"
        extended = json.loads((folder / f"extinst.{file}.grammar.json").read_text(encoding="utf-8"))
        yield from (row(x["opcode"], x["opname"], []) for x in extended["instructions"])


if __name__ == "__main__":
    print(*lines(Path(sys.argv[1])), sep="\n")
