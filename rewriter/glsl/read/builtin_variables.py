"""The built-in variables, and those that Shadertoy supplies."""

from collections.abc import Mapping
from functools import cache

from rewriter.analysis.built_in_ranges import WorkgroupSize, built_in_range, uniform_components
from rewriter.glsl.builder import Builder
from rewriter.glsl.read.detection import DetectedDialect
from rewriter.glsl.read.globals import GlobalLowering, GlobalScope
from rewriter.glsl.read.scope import Symbol
from rewriter.glsl.syntax.lexer import tokenize
from rewriter.glsl.syntax.unit import ExternalDeclaration, parse_unit
from rewriter.ir.node import Node
from rewriter.support.source import Source

_PER_VERTEX = """{
    vec4 gl_Position, gl_ClipVertex, gl_FrontColor, gl_BackColor, gl_FrontSecondaryColor,
        gl_BackSecondaryColor, gl_TexCoord[];
    float gl_PointSize, gl_ClipDistance[], gl_CullDistance[], gl_FogFragCoord;
}"""
_STAGE_NAMES = ("Vertex", "TessControl", "TessEvaluation", "Geometry", "Fragment", "Compute", "Combined")
_STAGE_LIMITS = """
    AtomicCounters AtomicCounterBuffers ImageUniforms TextureImageUnits
    InputComponents OutputComponents UniformComponents
"""
_LIMITS = """
    AtomicCounterBindings AtomicCounterBufferSize ClipDistances ClipPlanes CombinedClipAndCullDistances
    CombinedImageUnitsAndFragmentOutputs CombinedShaderOutputResources CullDistances DrawBuffers
    DualSourceDrawBuffersEXT FragmentInputVectors FragmentUniformVectors GeometryOutputVertices
    GeometryTotalOutputComponents GeometryVaryingComponents ImageSamples ImageUnits Lights PatchVertices
    Samples TessControlTotalOutputComponents TessGenLevel TessPatchComponents TextureCoords
    TextureImageUnits TextureUnits TransformFeedbackBuffers TransformFeedbackInterleavedComponents
    VaryingComponents VaryingFloats VaryingVectors VertexAttribs VertexOutputVectors VertexUniformVectors
    Viewports
"""

# Precision qualifiers hold only in ES, and the default is `highp`.
# A `const` with no value is known only to the compiler.
# `out` here only means that it can be assigned. Where a stage can only read one, it is merely read each time.
_BUILT_IN = Source(
    "<built-in>",
    """
in int gl_VertexID, gl_InstanceID, gl_VertexIndex, gl_InstanceIndex,
    gl_ViewIndex, gl_DeviceIndex, gl_InvocationID,
    gl_PrimitiveIDIn, gl_PatchVerticesIn, gl_SampleMaskIn[], gl_ShadingRateEXT;
uniform int gl_BaseVertex, gl_BaseInstance, gl_DrawID, gl_BaseVertexARB, gl_BaseInstanceARB, gl_DrawIDARB;
in lowp int gl_SampleID, gl_NumSamples;
in uint gl_ViewID_OVR;
out vec4 gl_Position, gl_ClipVertex;
out float gl_PointSize, gl_ClipDistance[], gl_CullDistance[], gl_TessLevelOuter[4], gl_TessLevelInner[2];
out int gl_PrimitiveID, gl_Layer, gl_ViewportIndex, gl_SampleMask[], gl_FragStencilRefARB,
    gl_PrimitiveShadingRateEXT;
in vec3 gl_TessCoord, gl_BaryCoordEXT, gl_BaryCoordNoPerspEXT, gl_BaryCoordNV, gl_BaryCoordNoPerspNV;
out gl_MeshPerPrimitiveEXT {
    int gl_PrimitiveID, gl_Layer, gl_ViewportIndex, gl_PrimitiveShadingRateEXT; bool gl_CullPrimitiveEXT;
} gl_MeshPrimitivesEXT[];
out uint gl_PrimitivePointIndicesEXT[]; out uvec2 gl_PrimitiveLineIndicesEXT[];
out uvec3 gl_PrimitiveTriangleIndicesEXT[];

in vec4 gl_FragCoord; in bool gl_FrontFacing; in mediump vec2 gl_PointCoord, gl_SamplePosition;
in volatile bool gl_HelperInvocation;
out mediump vec4 gl_FragColor, gl_FragData[]; in mediump vec4 gl_LastFragData[];
out float gl_FragDepth, gl_FragDepthEXT;
uniform struct gl_DepthRangeParameters { float near, far, diff; } gl_DepthRange;

uniform uvec3 gl_NumWorkGroups; in uvec3 gl_WorkGroupID, gl_LocalInvocationID, gl_GlobalInvocationID;
const uvec3 gl_WorkGroupSize; const ivec3 gl_MaxComputeWorkGroupCount, gl_MaxComputeWorkGroupSize;
in uint gl_LocalInvocationIndex, gl_NumSubgroups, gl_SubgroupID;
in volatile uint gl_SubGroupSizeARB, gl_SubGroupInvocationARB;
in volatile uvec4 gl_SubgroupEqMask, gl_SubgroupGeMask, gl_SubgroupGtMask, gl_SubgroupLeMask,
    gl_SubgroupLtMask;
const int gl_ScopeDevice, gl_ScopeWorkgroup, gl_ScopeSubgroup, gl_ScopeInvocation, gl_ScopeQueueFamily,
    gl_SemanticsRelaxed, gl_SemanticsAcquire, gl_SemanticsRelease, gl_SemanticsAcquireRelease,
    gl_SemanticsMakeAvailable, gl_SemanticsMakeVisible, gl_SemanticsVolatile, gl_StorageSemanticsNone,
    gl_StorageSemanticsBuffer, gl_StorageSemanticsShared, gl_StorageSemanticsImage, gl_StorageSemanticsOutput;
const int gl_ShadingRateFlag2VerticalPixelsEXT = 1, gl_ShadingRateFlag4VerticalPixelsEXT = 2,
    gl_ShadingRateFlag2HorizontalPixelsEXT = 4, gl_ShadingRateFlag4HorizontalPixelsEXT = 8;

in uvec3 gl_LaunchIDEXT, gl_LaunchIDNV; uniform uvec3 gl_LaunchSizeEXT, gl_LaunchSizeNV;
in vec3 gl_WorldRayOriginEXT, gl_WorldRayDirectionEXT, gl_ObjectRayOriginEXT, gl_ObjectRayDirectionEXT,
    gl_WorldRayOriginNV, gl_WorldRayDirectionNV, gl_ObjectRayOriginNV, gl_ObjectRayDirectionNV,
    gl_HitTriangleVertexPositionsEXT[3];
in float gl_RayTminEXT, gl_RayTminNV; in volatile float gl_RayTmaxEXT, gl_HitTEXT, gl_RayTmaxNV, gl_HitTNV;
in int gl_InstanceCustomIndexEXT, gl_GeometryIndexEXT, gl_InstanceCustomIndexNV;
in mat4x3 gl_ObjectToWorldEXT, gl_WorldToObjectEXT, gl_ObjectToWorldNV, gl_WorldToObjectNV;
in mat3x4 gl_ObjectToWorld3x4EXT, gl_WorldToObject3x4EXT;
in uint gl_HitKindEXT, gl_HitKindNV, gl_IncomingRayFlagsEXT, gl_IncomingRayFlagsNV, gl_CullMaskEXT;
const uint gl_RayFlagsNoneEXT,
    gl_RayFlagsOpaqueEXT, gl_RayFlagsNoOpaqueEXT, gl_RayFlagsTerminateOnFirstHitEXT,
    gl_RayFlagsSkipClosestHitShaderEXT, gl_RayFlagsCullBackFacingTrianglesEXT, gl_RayFlagsCullOpaqueEXT,
    gl_RayFlagsCullFrontFacingTrianglesEXT, gl_RayFlagsCullNoOpaqueEXT, gl_HitKindFrontFacingTriangleEXT,
    gl_HitKindBackFacingTriangleEXT, gl_RayQueryCommittedIntersectionNoneEXT,
    gl_RayQueryCommittedIntersectionTriangleEXT, gl_RayQueryCommittedIntersectionGeneratedEXT,
    gl_RayQueryCandidateIntersectionTriangleEXT, gl_RayQueryCandidateIntersectionAABBEXT;

in vec4 gl_Vertex, gl_Color, gl_SecondaryColor, gl_MultiTexCoord0, gl_MultiTexCoord1, gl_MultiTexCoord2,
    gl_MultiTexCoord3, gl_MultiTexCoord4, gl_MultiTexCoord5, gl_MultiTexCoord6, gl_MultiTexCoord7;
in vec3 gl_Normal; in float gl_FogCoord;
out vec4 gl_FrontColor, gl_BackColor, gl_FrontSecondaryColor, gl_BackSecondaryColor;
varying vec4 gl_TexCoord[]; varying float gl_FogFragCoord;
uniform mat3 gl_NormalMatrix; uniform float gl_NormalScale;
uniform vec4 gl_ClipPlane[], gl_TextureEnvColor[], gl_EyePlaneS[], gl_EyePlaneT[], gl_EyePlaneR[],
    gl_EyePlaneQ[],
    gl_ObjectPlaneS[], gl_ObjectPlaneT[], gl_ObjectPlaneR[], gl_ObjectPlaneQ[];
uniform struct gl_PointParameters {
    float size, sizeMin, sizeMax, fadeThresholdSize, distanceConstantAttenuation, distanceLinearAttenuation,
        distanceQuadraticAttenuation;
} gl_Point;
uniform struct gl_MaterialParameters { vec4 emission, ambient, diffuse, specular; float shininess; }
    gl_FrontMaterial, gl_BackMaterial;
uniform struct gl_LightSourceParameters {
    vec4 ambient, diffuse, specular, position, halfVector; vec3 spotDirection;
    float spotExponent, spotCutoff, spotCosCutoff, constantAttenuation, linearAttenuation,
    quadraticAttenuation;
} gl_LightSource[];
uniform struct gl_LightModelParameters { vec4 ambient; } gl_LightModel;
uniform struct gl_LightModelProducts { vec4 sceneColor; } gl_FrontLightModelProduct, gl_BackLightModelProduct;
uniform struct gl_LightProducts { vec4 ambient, diffuse, specular; } gl_FrontLightProduct[],
    gl_BackLightProduct[];
uniform struct gl_FogParameters { vec4 color; float density, start, end, scale; } gl_Fog;
"""
    + f"in gl_PerVertex {_PER_VERTEX} gl_in[]; out gl_PerVertex {_PER_VERTEX} gl_out[], gl_MeshVerticesEXT[];"
    + f"const mediump int {', '.join(f'gl_Max{name}' for name in _LIMITS.split())};"
    + f"const mediump int {', '.join(f'gl_Max{x}{y}' for x in _STAGE_NAMES for y in _STAGE_LIMITS.split())};"
    + "".join(
        f"uniform mat4 gl_{matrix}Matrix{form}{'[]' if matrix == 'Texture' else ''};\n"
        for matrix in ("ModelView", "Projection", "ModelViewProjection", "Texture")
        for form in ("", "Inverse", "Transpose", "InverseTranspose")
    ),
)

# Vulkan gives these their precision on the desktop too.
_ALWAYS_MEDIUMP = Source(
    "<built-in>",
    """
in volatile mediump uint gl_SubgroupSize, gl_SubgroupInvocationID;
const mediump int gl_MinProgramTexelOffset, gl_MaxProgramTexelOffset;
""",
)
_SHADERTOY = Source(
    "<shadertoy>",
    """
uniform vec3 iResolution, iChannelResolution[4]; uniform vec4 iMouse, iDate; uniform int iFrame;
uniform float iTime, iGlobalTime, iTimeDelta, iFrameRate, iSampleRate, iChannelTime[4];
uniform highp sampler2D iChannel0, iChannel1, iChannel2, iChannel3;
""",
)
_ES_100 = Source("<built-in>", "in mediump vec4 gl_FragCoord; out mediump float gl_PointSize;")

# The SPIR-V names of those that have a range. One that a shader declares again loses it.
_BOUNDED = {
    "gl_LocalInvocationID": "LocalInvocationId",
    "gl_LocalInvocationIndex": "LocalInvocationIndex",
    "gl_NumWorkGroups": "NumWorkgroups",
    "gl_SubgroupInvocationID": "SubgroupLocalInvocationId",
    "gl_SubGroupInvocationARB": "SubgroupLocalInvocationId",
    "gl_SubGroupSizeARB": "SubgroupSize",
    "gl_SampleID": "SampleId",
    "gl_InvocationID": "InvocationId",
    "gl_PatchVerticesIn": "PatchVertices",
    **{f"gl_{x}EXT": f"{x}KHR" for x in ("LaunchSize", "InstanceCustomIndex", "HitKind")},
    **{f"gl_{x}": x for x in ("FragCoord", "SamplePosition", "TessCoord", "ViewIndex", "DeviceIndex")},
    **{f"gl_{x}": x for x in ("NumSubgroups", "SubgroupSize")},
}
_IDS = {
    "gl_GlobalInvocationID": "GlobalInvocationId",
    "gl_LocalInvocationID": "LocalInvocationId",
    "gl_WorkGroupID": "WorkgroupId",
}


def set_ranges(built_ins: Mapping[str, Symbol], workgroup: WorkgroupSize) -> None:
    """Give the built-in inputs the ranges that they are guaranteed to have."""
    for name, standard_name in _BOUNDED.items():
        if isinstance(leaf := built_ins[name], Node):
            leaf.detail.range = built_in_range(standard_name, leaf.type, workgroup)
    for name, standard_name in _IDS.items():
        if isinstance(leaf := built_ins[name], Node):
            leaf.detail.uniform_components = uniform_components(standard_name, workgroup)


def built_in_symbols(detected: DetectedDialect, mode: int) -> dict[str, Symbol]:
    """Declare the built-in variables. They are new for each shader, which may make one invariant."""
    scope = GlobalScope({}, lambda _: False)
    dialect = detected.dialect
    sources = [_BUILT_IN, _ALWAYS_MEDIUMP]
    sources += [_SHADERTOY] * detected.is_shadertoy + [_ES_100] * (dialect.version == 100)
    for source in sources:
        tracks_precision = dialect.tracks_precision and (dialect.is_es or source is _ALWAYS_MEDIUMP)
        lowering = GlobalLowering(
            Builder(mode), scope, dialect._replace(tracks_precision=tracks_precision), None
        )
        for item in _parsed(source):
            assert item.declaration is not None
            lowering.declare(item.declaration)
    return scope.symbols


@cache
def _parsed(source: Source) -> list[ExternalDeclaration]:
    return list(parse_unit(tokenize(source)))
