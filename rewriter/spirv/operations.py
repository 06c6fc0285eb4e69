"""Maps SPIR-V's instructions to the operator table. The reader and the writer both use these tables."""

from typing import NamedTuple

from rewriter.ir.operator import Operator
from rewriter.ir.operators import OPERATORS


class OpcodeMapping(NamedTuple):
    """An instruction, the operator that it computes, and the kind of scalar that it takes."""

    name: str  # of an instruction, in the core or in GLSL.std.450
    op: Operator
    kind: str  # that the operator works on. "integer" is either sign.


def _mappings(kind: str, text: str) -> list[OpcodeMapping]:
    """Parse entries of the form `Instruction=operator`, or `Operator` where both have one name."""
    pairs = (word.partition("=") for word in text.split())
    return [OpcodeMapping(name, OPERATORS[op or name[0].lower() + name[1:]], kind) for name, _, op in pairs]


CORE = [
    *_mappings(
        "float",
        """FNegate=neg FAdd=add FMul=mul FDiv=div FMod=mod FRem=truncated_rem Dot OuterProduct Transpose
        IsNan=isnan IsInf=isinf FOrdEqual=eq FUnordNotEqual=ne FOrdNotEqual=ordered_ne FOrdLessThan=lt
        FOrdLessThanEqual=le FOrdGreaterThan=gt FOrdGreaterThanEqual=ge
        MatrixTimesVector=matmul VectorTimesMatrix=matmul MatrixTimesMatrix=matmul""",
    ),
    *_mappings(
        "integer",
        """SNegate=neg IAdd=add IMul=mul Not=bit_not BitwiseAnd=bit_and BitwiseOr=bit_or BitwiseXor=bit_xor
        ShiftLeftLogical=shift_left BitFieldInsert=bitfieldInsert BitReverse=bitfieldReverse BitCount
        IEqual=eq INotEqual=ne""",
    ),
    *_mappings(
        "int",
        """SDiv=div SMod=rem SRem=truncated_rem ShiftRightArithmetic=shift_right
        BitFieldSExtract=bitfieldExtract SLessThan=lt SLessThanEqual=le SGreaterThan=gt
        SGreaterThanEqual=ge""",
    ),
    *_mappings(
        "uint",
        """UDiv=div UMod=rem ShiftRightLogical=shift_right BitFieldUExtract=bitfieldExtract
        ULessThan=lt ULessThanEqual=le UGreaterThan=gt UGreaterThanEqual=ge""",
    ),
    *_mappings(
        "bool", "LogicalNot=not LogicalAnd=and LogicalOr=or LogicalEqual=eq LogicalNotEqual=ne Any All"
    ),
]

EXTENDED = [
    *_mappings(
        "float",
        """Round RoundEven Trunc FAbs=abs FSign=sign Floor Ceil Fract Radians Degrees Sin Cos Tan Asin
        Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Atan2 Pow Exp Log Exp2 Log2 Sqrt
        InverseSqrt=inversesqrt Determinant MatrixInverse=inverse FMin=min FMax=max FClamp=clamp FMix=mix
        Step SmoothStep=smoothstep Fma Ldexp Length Distance Cross Normalize FaceForward=faceforward
        Reflect Refract PackSnorm4x8 PackUnorm4x8 PackSnorm2x16 PackUnorm2x16 PackHalf2x16
        UnpackDouble2x32""",
    ),
    *_mappings("integer", "FindILsb=findLSB"),
    *_mappings("int", "SAbs=abs SSign=sign SMin=min SMax=max SClamp=clamp FindSMsb=findMSB"),
    *_mappings(
        "uint",
        """UMin=min UMax=max UClamp=clamp FindUMsb=findMSB PackDouble2x32
        UnpackSnorm4x8 UnpackUnorm4x8 UnpackSnorm2x16 UnpackUnorm2x16 UnpackHalf2x16""",
    ),
]

# These return the operand that is not NaN, as the operator table's do. The F forms promise nothing.
NAN_AWARE = {"FMin": "NMin", "FMax": "NMax", "FClamp": "NClamp"}

# An unordered comparison is the negation of an ordered one.
UNORDERED = {
    "FUnordEqual": "FOrdNotEqual",
    "FUnordLessThan": "FOrdGreaterThanEqual",
    "FUnordLessThanEqual": "FOrdGreaterThan",
    "FUnordGreaterThan": "FOrdLessThanEqual",
    "FUnordGreaterThanEqual": "FOrdLessThan",
}

SUBTRACTIONS = {"FSub": "FAdd", "ISub": "IAdd"}

# The kinds that each conversion takes and gives.
CONVERSIONS = {
    "ConvertFToS": ("float", "int"),
    "ConvertFToU": ("float", "uint"),
    "ConvertSToF": ("int", "float"),
    "ConvertUToF": ("uint", "float"),
    "FConvert": ("float", "float"),
    "SConvert": ("int", "int"),
    "UConvert": ("uint", "uint"),
}

BIT_CASTS = {
    ("float", "int"): OPERATORS["floatBitsToInt"],
    ("float", "uint"): OPERATORS["floatBitsToUint"],
    ("int", "float"): OPERATORS["intBitsToFloat"],
    ("uint", "float"): OPERATORS["uintBitsToFloat"],
}

# These work on 16-bit floats, though none of their types says so.
HALF_PACKINGS = ("PackHalf2x16", "UnpackHalf2x16")

# The instructions that hand on a value's bits, and for which the IR has no node with a mode.
MOVES = (
    *("Load", "Phi", "FunctionCall", "CopyObject", "VectorShuffle", "VectorExtractDynamic"),
    *("CompositeConstruct", "CompositeExtract", "CompositeInsert"),
)

ACCESS_CHAINS = ("AccessChain", "InBoundsAccessChain")
UNDEFINED_COMPONENT = 0xFFFFFFFF  # of OpVectorShuffle
NON_UNIFORM = "NonUniform"  # the detail of a verbatim node that stands for the decoration
