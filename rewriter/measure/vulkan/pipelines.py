"""Vulkan pipelines around a shader."""

import sys
from array import array
from typing import Any, NamedTuple

import vulkan as vk

from rewriter.measure.vulkan.interface import Interface
from rewriter.spirv.magic import byte_order_of

STAGE_BITS = {
    "vertex": vk.VK_SHADER_STAGE_VERTEX_BIT,
    "fragment": vk.VK_SHADER_STAGE_FRAGMENT_BIT,
    "compute": vk.VK_SHADER_STAGE_COMPUTE_BIT,
}
WIDE_FORMATS = {
    "float": vk.VK_FORMAT_R32G32B32A32_SFLOAT,
    "int": vk.VK_FORMAT_R32G32B32A32_SINT,
    "uint": vk.VK_FORMAT_R32G32B32A32_UINT,
}
ATTRIBUTE_BYTES = 16
_ALL_CHANNELS = 0b1111

# An object of the bindings. A list of structures is copied without keeping alive what they point to, so
# a structure that holds a pointer must stay in a variable until the call.
Handle = Any


class FixedState(NamedTuple):
    """The fixed state of a pipeline that does not come from the shader."""

    push_constant_bytes: int
    colour_formats: dict[str, int]  # by scalar type
    depth_format: int = vk.VK_FORMAT_UNDEFINED
    equal_vertices: bool = False  # whether all read the same attributes
    flags: int = 0


class Pipelines:
    """A maker of pipelines for shaders of one interface. The viewport and the scissor are dynamic."""

    def __init__(
        self, device: Handle, shader: Interface, partners: dict[str, bytes], state: FixedState
    ) -> None:
        self._device, self._shader, self._state = device, shader, state
        self._partners = [self._stage(stage, code, "main") for stage, code in partners.items()]
        last_set = max((set_ for set_, _ in shader.descriptors), default=0)
        self.set_layouts = [self._set_layout(n) for n in range(last_set + 1)]
        constants = vk.VkPushConstantRange(stageFlags=vk.VK_SHADER_STAGE_ALL, size=state.push_constant_bytes)
        layout = vk.VkPipelineLayoutCreateInfo(pSetLayouts=self.set_layouts, pPushConstantRanges=[constants])
        self.layout = vk.vkCreatePipelineLayout(device, layout, None)
        targets = {0: "float"} if shader.stage == "vertex" else {x.location: x.scalar for x in shader.outputs}
        self.target_formats = [
            state.colour_formats[targets.get(n, "float")] for n in range(max(targets, default=-1) + 1)
        ]

    def compile(self, code: bytes) -> Handle:
        """Create a pipeline around this SPIR-V."""
        stage = self._stage(self._shader.stage, code, self._shader.entry_point)
        return self._compute(stage) if self._shader.stage == "compute" else self._graphics(stage)

    def _stage(self, stage: str, code: bytes, entry_point: str) -> Handle:
        if byte_order_of(code) != sys.byteorder:
            words = array("I", code)
            words.byteswap()
            code = words.tobytes()
        source = vk.VkShaderModuleCreateInfo(codeSize=len(code), pCode=code)
        module = vk.vkCreateShaderModule(self._device, source, None)
        return vk.VkPipelineShaderStageCreateInfo(stage=STAGE_BITS[stage], module=module, pName=entry_point)

    def _set_layout(self, number: int) -> Handle:
        bindings = [
            vk.VkDescriptorSetLayoutBinding(
                binding=binding,
                descriptorType=getattr(vk, f"VK_DESCRIPTOR_TYPE_{kind}"),
                descriptorCount=length,
                stageFlags=vk.VK_SHADER_STAGE_ALL,
            )
            for (set_, binding), (kind, length) in self._shader.descriptors.items()
            if set_ == number
        ]
        layout = vk.VkDescriptorSetLayoutCreateInfo(pBindings=bindings)
        return vk.vkCreateDescriptorSetLayout(self._device, layout, None)

    def _compute(self, stage: Handle) -> Handle:
        pipeline = vk.VkComputePipelineCreateInfo(flags=self._state.flags, stage=stage, layout=self.layout)
        return vk.vkCreateComputePipelines(self._device, None, 1, [pipeline], None)[0]

    def _graphics(self, stage: Handle) -> Handle:
        formats = self.target_formats
        unblended = vk.VkPipelineColorBlendAttachmentState(colorWriteMask=_ALL_CHANNELS)
        pipeline = vk.VkGraphicsPipelineCreateInfo(
            pNext=vk.VkPipelineRenderingCreateInfo(
                pColorAttachmentFormats=formats, depthAttachmentFormat=self._state.depth_format
            ),
            flags=self._state.flags,
            pStages=[stage, *self._partners],
            pVertexInputState=self._vertex_input(),
            pInputAssemblyState=vk.VkPipelineInputAssemblyStateCreateInfo(
                topology=vk.VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST
            ),
            pViewportState=vk.VkPipelineViewportStateCreateInfo(viewportCount=1, scissorCount=1),
            pRasterizationState=vk.VkPipelineRasterizationStateCreateInfo(lineWidth=1.0),
            pMultisampleState=vk.VkPipelineMultisampleStateCreateInfo(rasterizationSamples=1),
            pDepthStencilState=vk.VkPipelineDepthStencilStateCreateInfo(),
            pColorBlendState=vk.VkPipelineColorBlendStateCreateInfo(pAttachments=[unblended] * len(formats)),
            pDynamicState=vk.VkPipelineDynamicStateCreateInfo(
                pDynamicStates=[vk.VK_DYNAMIC_STATE_VIEWPORT, vk.VK_DYNAMIC_STATE_SCISSOR]
            ),
            layout=self.layout,
        )
        return vk.vkCreateGraphicsPipelines(self._device, None, 1, [pipeline], None)[0]

    def _vertex_input(self) -> Handle:
        """One interleaved buffer."""
        scalars = {x.location: x.scalar for x in self._shader.inputs if self._shader.stage == "vertex"}
        stride = 0 if self._state.equal_vertices else ATTRIBUTE_BYTES * (max(scalars, default=0) + 1)
        return vk.VkPipelineVertexInputStateCreateInfo(
            pVertexBindingDescriptions=[vk.VkVertexInputBindingDescription(stride=stride)],
            pVertexAttributeDescriptions=[
                vk.VkVertexInputAttributeDescription(
                    location=n, format=WIDE_FORMATS[x], offset=ATTRIBUTE_BYTES * n
                )
                for n, x in scalars.items()
            ],
        )
