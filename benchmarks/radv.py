"""Compiles versions of one shader with RADV, without a GPU: `python benchmarks/radv.py FAMILY FILE.spv...`.

Prints the compiler's statistics for each, as a line of JSON. All get the pipeline that the first asks for.
A driver may crash, so other scripts run this one as a child process.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any

import vulkan as vk
from interface import Interface, Unsupported, interface_of
from partners import partners_of

_STAGE_BITS = {
    "vertex": vk.VK_SHADER_STAGE_VERTEX_BIT,
    "fragment": vk.VK_SHADER_STAGE_FRAGMENT_BIT,
    "compute": vk.VK_SHADER_STAGE_COMPUTE_BIT,
}
_FORMATS = {
    "float": vk.VK_FORMAT_R32G32B32A32_SFLOAT,
    "int": vk.VK_FORMAT_R32G32B32A32_SINT,
    "uint": vk.VK_FORMAT_R32G32B32A32_UINT,
}
_FORMAT_BYTES = 16
_PUSH_CONSTANT_BYTES = 256  # all that RADV has
_ALL_CHANNELS = 0b1111
_CAPTURE = vk.VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR

# An object of the bindings. A list of structures is copied without keeping alive what they point to, so
# a structure that holds a pointer must stay in a variable until the call.
Handle = Any


def open_device(family: str) -> Handle:
    # With culling in the shader, RADV would put a second copy of a vertex's position into its code.
    os.environ.update(RADV_FORCE_FAMILY=family, RADV_DEBUG="nocache,nonggc", NODEVICE_SELECT="1")
    os.environ.setdefault("VK_LOADER_DRIVERS_SELECT", "*radeon*")
    application = vk.VkApplicationInfo(apiVersion=vk.VK_MAKE_VERSION(1, 3, 0))
    instance = vk.vkCreateInstance(vk.VkInstanceCreateInfo(pApplicationInfo=application), None)
    gpus = vk.vkEnumeratePhysicalDevices(instance)
    gpu = next((x for x in gpus if "RADV" in vk.vkGetPhysicalDeviceProperties(x).deviceName), None)
    if gpu is None:
        raise Unsupported("Vulkan finds no RADV driver")
    # RADV compiles what it can, whatever is enabled. Robust access stays off, since it adds instructions.
    statistics = vk.VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR(pipelineExecutableInfo=True)
    features = vk.VkPhysicalDeviceVulkan13Features(pNext=statistics, dynamicRendering=True)
    queue = vk.VkDeviceQueueCreateInfo(pQueuePriorities=[1.0])
    device = vk.VkDeviceCreateInfo(
        pNext=features,
        pQueueCreateInfos=[queue],
        ppEnabledExtensionNames=["VK_KHR_pipeline_executable_properties"],
    )
    return vk.vkCreateDevice(gpu, device, None)


class Compiler:
    """For shaders of one interface."""

    def __init__(self, device: Handle, shader: Interface) -> None:
        self._device, self._shader = device, shader
        self._partners = [self._stage(stage, code, "main") for stage, code in partners_of(shader).items()]
        self._layout = self._pipeline_layout()

    def statistics(self, code: bytes) -> dict[str, int]:
        stage = self._stage(self._shader.stage, code, self._shader.entry_point)
        pipeline = self._compute(stage) if self._shader.stage == "compute" else self._graphics(stage)
        executables = self._ask("Properties", vk.VkPipelineInfoKHR(pipeline=pipeline))
        index = next(n for n, x in enumerate(executables) if x.stages & stage.stage)
        executable = vk.VkPipelineExecutableInfoKHR(pipeline=pipeline, executableIndex=index)
        return {x.name: x.value.u64 for x in self._ask("Statistics", executable)}

    def _ask(self, topic: str, subject: Handle) -> Handle:
        function = vk.vkGetDeviceProcAddr(self._device, f"vkGetPipelineExecutable{topic}KHR")
        return function(self._device, subject)

    def _stage(self, stage: str, code: bytes, entry_point: str) -> Handle:
        source = vk.VkShaderModuleCreateInfo(codeSize=len(code), pCode=code)
        module = vk.vkCreateShaderModule(self._device, source, None)
        return vk.VkPipelineShaderStageCreateInfo(stage=_STAGE_BITS[stage], module=module, pName=entry_point)

    def _pipeline_layout(self) -> Handle:
        last_set = max((set_ for set_, _ in self._shader.descriptors), default=0)
        constants = vk.VkPushConstantRange(stageFlags=vk.VK_SHADER_STAGE_ALL, size=_PUSH_CONSTANT_BYTES)
        layout = vk.VkPipelineLayoutCreateInfo(
            pSetLayouts=[self._set_layout(n) for n in range(last_set + 1)], pPushConstantRanges=[constants]
        )
        return vk.vkCreatePipelineLayout(self._device, layout, None)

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
        pipeline = vk.VkComputePipelineCreateInfo(flags=_CAPTURE, stage=stage, layout=self._layout)
        return vk.vkCreateComputePipelines(self._device, None, 1, [pipeline], None)[0]

    def _graphics(self, stage: Handle) -> Handle:
        is_vertex = self._shader.stage == "vertex"
        attributes = {x.location: x.scalar for x in self._shader.inputs} if is_vertex else {}
        targets = {0: "float"} if is_vertex else {x.location: x.scalar for x in self._shader.outputs}
        formats = [_FORMATS[targets.get(n, "float")] for n in range(max(targets, default=-1) + 1)]
        unblended = vk.VkPipelineColorBlendAttachmentState(colorWriteMask=_ALL_CHANNELS)
        pipeline = vk.VkGraphicsPipelineCreateInfo(
            pNext=vk.VkPipelineRenderingCreateInfo(
                pColorAttachmentFormats=formats, depthAttachmentFormat=vk.VK_FORMAT_D32_SFLOAT
            ),
            flags=_CAPTURE,
            pStages=[stage, *self._partners],
            pVertexInputState=_vertex_input(attributes),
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
            layout=self._layout,
        )
        return vk.vkCreateGraphicsPipelines(self._device, None, 1, [pipeline], None)[0]


def _vertex_input(attributes: dict[int, str]) -> Handle:
    """One interleaved buffer, from the scalar type at each location."""
    stride = _FORMAT_BYTES * (max(attributes, default=0) + 1)
    return vk.VkPipelineVertexInputStateCreateInfo(
        pVertexBindingDescriptions=[vk.VkVertexInputBindingDescription(stride=stride)],
        pVertexAttributeDescriptions=[
            vk.VkVertexInputAttributeDescription(location=n, format=_FORMATS[x], offset=_FORMAT_BYTES * n)
            for n, x in attributes.items()
        ],
    )


def main(family: str, *paths: str) -> None:
    """With no file, it only checks that the driver is there."""
    modules = [Path(path).read_bytes() for path in paths]
    try:
        device = open_device(family)
        if modules:
            compiler = Compiler(device, interface_of(modules[0]))
            for module in modules:
                print(json.dumps(compiler.statistics(module)), flush=True)
    except Unsupported as why:
        sys.exit(str(why))
    except vk.VkError as error:
        sys.exit(f"Vulkan gives {type(error).__name__}")


if __name__ == "__main__":
    main(*sys.argv[1:])
