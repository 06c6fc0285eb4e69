"""The module that comes out is valid, and does what the module that went in did."""

import pytest

import rewriter
from rewriter.spirv import operations
from tests.support.khronos import assembled, compiled, disassembled, optimised, through_spirv_opt, validate
from tests.support.programs import COMMON, STAGES, random_shader
from tests.support.spirv_expressions import FORMS, expressions, forms_at
from tests.support.spirv_machine import behaviours, difference
from tests.support.spirv_programs import framed, random_assembly

ANY_MODULE = "spv1.6"  # Vulkan has some instructions only at 32 bits
PREPARATIONS = [
    [],
    ["-O"],
    ["--merge-return"],
    ["--ssa-rewrite"],
    ["--merge-return", "--inline-entry-points-exhaustive", "--ssa-rewrite", "--merge-blocks"],
]


def kept_behaviour(module, env="vulkan1.3", is_defined=True, **options):
    """Returns the new module."""
    before, new = behaviours(module), optimised(module, env, **options)
    assert difference(before, behaviours(new)) is None
    # Or the comparison would be an empty one.
    assert not is_defined or any(run.is_defined for run in before)
    return new


@pytest.mark.parametrize("seed", range(10))
def test_a_compiled_shader_keeps_its_behaviour(seed):
    text, stage, has_floats = random_shader(seed)
    env, flags = ("vulkan1.0", "vulkan1.3")[seed // 5], PREPARATIONS[seed % 5]
    module = compiled(text, stage, env=env)
    kept_behaviour(through_spirv_opt(module, *flags) if flags else module, env, exact=has_floats)


@pytest.mark.parametrize("seed", range(4))
def test_random_control_flow_keeps_its_behaviour(seed):
    kept_behaviour(assembled(random_assembly(seed)))


# Each is the blocks of a function of %x and %y, which `in_function` puts in a module.
LOOP = """OpBranch %head; %head = OpLabel
    %i = OpPhi %int %c0 %start %next %step; %sum = OpPhi %int %y %start %more %step
    %goes_on = OpSLessThan %bool %i %trips; OpLoopMerge %done %step None"""
STEP = "%next = OpIAdd %int %i %c1; OpBranch %head"
CONTROL_FLOW = {
    "a loop's break and continue inside a switch": f"""{LOOP}; OpBranchConditional %goes_on %body %done
        %body = OpLabel; %k = OpBitwiseAnd %int %sum %c3
        OpSelectionMerge %after None; OpSwitch %k %after 0 %out_of_loop 1 %again 2 %maybe
        %out_of_loop = OpLabel; OpBranch %done
        %again = OpLabel; OpBranch %step
        %maybe = OpLabel; OpBranchConditional %less %done %after
        %after = OpLabel; %tripled = OpIMul %int %sum %c3; OpBranch %step
        %step = OpLabel; %more = OpPhi %int %i %again %tripled %after; {STEP}
        %done = OpLabel; %r = OpPhi %int %sum %head %i %out_of_loop %c9 %maybe; OpReturnValue %r""",
    "falling through phis, and a default in the middle": """
        OpSelectionMerge %done None; OpSwitch %trips %other 2 %first 0 %last
        %first = OpLabel; %one = OpIAdd %int %y %c1; OpBranch %other
        %other = OpLabel; %f = OpPhi %int %x %start %one %first; %two = OpIMul %int %f %c3
        OpBranchConditional %less %last %done
        %last = OpLabel; %g = OpPhi %int %c5 %start %two %other; %three = OpISub %int %g %y; OpBranch %done
        %done = OpLabel; %r = OpPhi %int %two %other %three %last; OpReturnValue %r""",
    "a branch with no merge, to the end of another": """
        OpSelectionMerge %done None; OpBranchConditional %less %then %done
        %then = OpLabel; %is_odd = OpIEqual %bool %trips %c1; OpBranchConditional %is_odd %done %rest
        %rest = OpLabel; %old = OpAtomicIAdd %int %count %c1 %c0 %x; OpBranchConditional %less %last %last
        %last = OpLabel; OpBranch %done
        %done = OpLabel; %r = OpPhi %int %x %start %y %then %old %last; OpReturnValue %r""",
    "a loop of one block, whose phis swap": """OpBranch %head; %head = OpLabel
        %i = OpPhi %int %c0 %start %next %head
        %f = OpPhi %int %x %start %g %head; %g = OpPhi %int %y %start %f %head
        %next = OpIAdd %int %i %c1; %goes_on = OpSLessThan %bool %i %trips
        OpLoopMerge %done %head None; OpBranchConditional %goes_on %head %done
        %done = OpLabel; %h = OpISub %int %f %g; %r = OpIMul %int %h %next; OpReturnValue %r""",
    "a loop that tests at its end, with a continue": f"""{LOOP}; OpBranchConditional %less %step %body
        %body = OpLabel; %old = OpAtomicIAdd %int %count %c1 %c0 %sum; OpBranch %step
        %step = OpLabel; %more = OpPhi %int %i %head %old %body; %next = OpIAdd %int %i %c1
        OpBranchConditional %goes_on %head %done
        %done = OpLabel; %r = OpISub %int %more %sum; OpReturnValue %r""",
    "a loop's values used after it": f"""{LOOP}; OpBranch %body
        %body = OpLabel; %old = OpAtomicIAdd %int %count %c1 %c0 %sum; %more = OpIMul %int %old %sum
        OpBranchConditional %goes_on %step %done
        %step = OpLabel; {STEP}
        %done = OpLabel; %h = OpISub %int %more %old; %r = OpIAdd %int %h %i; OpReturnValue %r""",
    "a merge and a continue target that are never reached": f"""{LOOP}; OpBranch %body
        %body = OpLabel; OpSelectionMerge %never None; OpBranchConditional %less %then %else
        %then = OpLabel; OpReturnValue %sum
        %else = OpLabel; OpBranch %done
        %never = OpLabel; OpUnreachable
        %step = OpLabel; %more = OpUndef %int; {STEP}
        %done = OpLabel; OpReturnValue %trips""",
    "a loop that only returns": f"""{LOOP}; OpBranch %body
        %body = OpLabel; OpBranchConditional %goes_on %step %leave
        %leave = OpLabel; OpReturnValue %sum
        %step = OpLabel; %more = OpIMul %int %sum %x; {STEP}
        %done = OpLabel; OpUnreachable""",
    "returns inside a switch inside two loops": f"""{LOOP}; OpBranchConditional %goes_on %inner %done
        %inner = OpLabel; %j = OpPhi %int %i %head %j_next %j_step; %j_goes_on = OpSLessThan %bool %j %c3
        OpLoopMerge %j_done %j_step None; OpBranchConditional %j_goes_on %body %j_done
        %body = OpLabel; %k = OpIAdd %int %j %sum
        OpSelectionMerge %after None; OpSwitch %k %after 1 %first 6 %second
        %first = OpLabel; OpReturnValue %j
        %second = OpLabel; OpSelectionMerge %stays None; OpBranchConditional %less %leaves %stays
        %leaves = OpLabel; OpReturnValue %sum
        %stays = OpLabel; OpBranch %after
        %after = OpLabel; %old = OpAtomicIAdd %int %count %c1 %c0 %k; OpBranch %j_step
        %j_step = OpLabel; %j_next = OpIAdd %int %j %c1; OpBranch %inner
        %j_done = OpLabel; OpBranch %step
        %step = OpLabel; %more = OpIAdd %int %sum %c2; {STEP}
        %done = OpLabel; OpReturnValue %c9""",
    "returns on both sides of a branch, before more code": """
        OpSelectionMerge %done None; OpSwitch %trips %done 1 %case 2 %case
        %case = OpLabel; OpSelectionMerge %never None; OpBranchConditional %less %then %else
        %then = OpLabel; %old = OpAtomicIAdd %int %count %c1 %c0 %x; OpReturnValue %old
        %else = OpLabel; %other = OpAtomicIAdd %int %count %c1 %c0 %y; OpReturnValue %c1
        %never = OpLabel; OpUnreachable
        %done = OpLabel; OpReturnValue %y""",
    "a kill": """OpSelectionMerge %done None; OpBranchConditional %less %then %done
        %then = OpLabel; OpStore %count %y; OpKill
        %done = OpLabel; OpReturnValue %x""",
    **{
        f"a selector of 64 bits: {selector}": f"""%wide = OpSConvert %long %trips
        %below = OpIAdd %long %wide %minus; %spread = OpIMul %long %wide %huge
        OpSelectionMerge %done None; OpSwitch {selector} %done 1 %low -1 %negative 0x100000001 %high
        %low = OpLabel; OpBranch %done; %negative = OpLabel; OpBranch %done; %high = OpLabel; OpBranch %done
        %done = OpLabel; %r = OpPhi %int %y %start %c1 %low %c2 %negative %c3 %high; OpReturnValue %r"""
        for selector in ("%below", "%spread", "%minus", "%huge")
    },
}
CALLERS = {
    "once": "%result = OpFunctionCall %int %callee %a %b; OpStore %out %result; OpReturn",
    "from a continue target": """OpBranch %outer; %outer = OpLabel
        %turn = OpPhi %int %c0 %entry %following %onward; %result = OpPhi %int %b %entry %called %onward
        %repeats = OpSLessThan %bool %turn %n; OpLoopMerge %end %onward None
        OpBranchConditional %repeats %onward %end
        %onward = OpLabel; %called = OpFunctionCall %int %callee %result %a
        %following = OpIAdd %int %turn %c1; OpBranch %outer
        %end = OpLabel; OpStore %out %result; OpReturn""",
}


def in_function(blocks):
    return f"""%callee = OpFunction %int None %of_ints
        %x = OpFunctionParameter %int; %y = OpFunctionParameter %int; %start = OpLabel
        %trips = OpBitwiseAnd %int %x %c3; %less = OpSLessThan %bool %x %y
        %count = OpAccessChain %buffer_int %buffer %c0; {blocks}; OpFunctionEnd"""


@pytest.mark.parametrize("caller", CALLERS)
@pytest.mark.parametrize("case", CONTROL_FLOW)
def test_control_flow_keeps_its_behaviour(case, caller):
    module = assembled(framed(CALLERS[caller], in_function(CONTROL_FLOW[case])))
    new = kept_behaviour(module, target="vec4")  # which has no baseline that could leave the module as it is
    must_stay_a_call = case == "a kill" and caller != "once"
    assert ("OpFunctionCall" in disassembled(new)) == must_stay_a_call


@pytest.mark.parametrize("control", ["None", "DontInline"])
@pytest.mark.parametrize("second", ["%v", "%w"])
def test_pointer_arguments_may_be_one_variable(second, control):
    callee = f"""%callee = OpFunction %int {control} %of_pointers
        %x = OpFunctionParameter %to_int; %y = OpFunctionParameter %to_int; %start = OpLabel
        %old = OpLoad %int %y; OpStore %x %c1; %middle = OpLoad %int %y; OpStore %y %old; OpStore %x %c7
        %last = OpLoad %int %y; %h = OpIMul %int %middle %c9; %r = OpIAdd %int %h %last
        OpReturnValue %r; OpFunctionEnd"""
    main = f"""OpStore %v %a; OpStore %w %b; %result = OpFunctionCall %int %callee %v {second}
        %left = OpLoad %int {second}; %all = OpBitwiseXor %int %result %left; OpStore %out %all; OpReturn"""
    kept_behaviour(assembled(framed(main, callee)))


def test_a_number_that_can_only_be_stored_goes_through_no_phi():
    """Once the return is a break, the load no longer dominates its conversion."""
    blocks = f"""{LOOP}; OpBranch %body
        %body = OpLabel; OpSelectionMerge %after None; OpBranchConditional %less %leave %after
        %leave = OpLabel; OpReturnValue %i
        %after = OpLabel; %place = OpAccessChain %buffer_short %buffer %c1; %narrow = OpLoad %short %place
        %more = OpAtomicIAdd %int %count %c1 %c0 %sum; OpBranchConditional %goes_on %step %done
        %step = OpLabel; {STEP}
        %done = OpLabel; %r = OpSConvert %int %narrow; OpReturnValue %r"""
    module = assembled(framed(CALLERS["once"], in_function(blocks)))
    new = rewriter.optimize(module).data
    validate(new)
    assert difference(behaviours(module), behaviours(new)) is None


def test_every_instruction_that_is_read_has_a_form():
    spelt = {spelling.name for spelling in (*operations.CORE, *operations.EXTENDED)}
    others = (*operations.NAN_AWARE.values(), *operations.UNORDERED, *operations.SUBTRACTIONS)
    assert spelt.union(others, operations.CONVERSIONS) <= {form.name for form in FORMS}


@pytest.mark.parametrize("bits", [8, 16, 32, 64])
@pytest.mark.parametrize("operands, constant_share, repeats", [("constants", 1, 2), ("inputs", 0, 1)])
def test_arithmetic_keeps_its_values(operands, constant_share, repeats, bits):
    module = assembled(expressions(forms_at(bits) * repeats, bits, bits, constant_share), ANY_MODULE)
    new = kept_behaviour(module, ANY_MODULE, is_defined=False, exact=True)
    assert ("OpIMul" in disassembled(new)) == (operands == "inputs")


@pytest.mark.parametrize("constant_share", [0, 1])
def test_remainders_and_comparisons_keep_their_signs_and_nans(constant_share):
    forms = [x for x in FORMS if x.name.endswith(("Rem", "Mod")) or x.name.startswith(("FOrd", "FUnord"))]
    module = assembled(expressions(forms * 6, 32, 0, constant_share), ANY_MODULE)
    kept_behaviour(module, ANY_MODULE, is_defined=False, exact=True)


@pytest.mark.parametrize(
    "right, wrong",
    [
        ("SMod", "SRem"),
        ("FMod", "FRem"),
        ("FOrdLessThan", "FUnordLessThan"),
        ("FUnordNotEqual", "FOrdNotEqual"),
        ("SLessThan", "ULessThan"),
        ("ShiftRightLogical", "ShiftRightArithmetic"),
        ("NMin", "FMin"),
    ],
)
def test_the_comparison_tells_like_instructions_apart(right, wrong):
    text = expressions([form for form in FORMS if form.name == right] * 6, 32, 0, constant_share=0)
    old, new = (behaviours(assembled(x, ANY_MODULE)) for x in (text, text.replace(right, wrong)))
    assert difference(old, new)


@pytest.mark.parametrize(
    "stage, right, wrong",
    [
        ("frag", "for (int i = 0; i < 3; i++) color.x += i;", "for (int i = 0; i < 2; i++) color.x += i;"),
        ("frag", "if (u0 != 99) discard; first.count++;", "first.count++; if (u0 != 99) discard;"),
        ("frag", "int t = 0; color.x = t;", "int t; color.x = t;"),
        ("frag", "if (u1 == 1) color.x = 9 / u1;", "int t = 9 / (u1 & 1); if (u1 == 1) color.x = t;"),
        ("frag", "if (u1 == 1) color.x = table[u1];", "int t = table[u1]; if (u1 == 1) color.x = t;"),
        ("frag", "color.x = 1;", "texture(image, vec2(0)); color.x = 1;"),
        ("comp", "first.count = 5; second.count = 8;", "second.count = 8; first.count = 5;"),
        ("comp", "barrier(); first.count = tile[0];", "int t = tile[0]; barrier(); first.count = t;"),
        ("comp", "atomicAdd(first.count, 1);", "first.count += 1;"),
    ],
)
def test_the_comparison_can_fail(stage, right, wrong):
    def runs(choice):
        """Both bodies are in both modules, so that the variables have the same ids."""
        functions = f"void right() {{ {right} }} void wrong() {{ {wrong} }}"
        main = f"void main() {{ if ({choice} == 0) right(); else wrong(); }}"
        return behaviours(compiled(f"{COMMON}{STAGES[stage]}{functions} {main}", stage))

    assert difference(runs(0), runs(1))
