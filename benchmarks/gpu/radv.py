"""Compiles versions of one shader with RADV, without a GPU: `python -m gpu.radv FAMILY FILE.spv...`.

Prints the compiler's statistics for each, as a line of JSON. All get the pipeline that the first asks for.
A driver may crash, so other scripts run this one as a child process.
"""

import json
import os
import sys
from pathlib import Path

import vulkan as vk

from gpu.interface import Unsupported, interface_of
from gpu.partners import partners_of
from gpu.pipelines import STAGE_BITS, WIDE_FORMATS, Handle, Pipelines, Settings

_SETTINGS = Settings(
    push_constant_bytes=256,  # all that RADV has
    colour_formats=WIDE_FORMATS,
    depth_format=vk.VK_FORMAT_D32_SFLOAT,
    flags=vk.VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR,
)


def open_device(family: str) -> Handle:
    """Open a RADV device that compiles for this family of GPUs, and needs none."""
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


def statistics_of(device: Handle, pipeline: Handle, stage: str) -> dict[str, int]:
    """Return the compiler's statistics for one stage of a pipeline."""

    def query(topic: str, subject: Handle) -> Handle:
        return vk.vkGetDeviceProcAddr(device, f"vkGetPipelineExecutable{topic}KHR")(device, subject)

    executables = query("Properties", vk.VkPipelineInfoKHR(pipeline=pipeline))
    index = next(n for n, x in enumerate(executables) if x.stages & STAGE_BITS[stage])
    executable = vk.VkPipelineExecutableInfoKHR(pipeline=pipeline, executableIndex=index)
    return {x.name: x.value.u64 for x in query("Statistics", executable)}


def main(family: str, *paths: str) -> None:
    """Print the statistics of each module. With none, only check that the driver is there."""
    modules = [Path(path).read_bytes() for path in paths]
    try:
        device = open_device(family)
        if modules:
            shader = interface_of(modules[0])
            pipelines = Pipelines(device, shader, partners_of(shader), _SETTINGS)
            for module in modules:
                print(json.dumps(statistics_of(device, pipelines.compile(module), shader.stage)), flush=True)
    except Unsupported as why:
        sys.exit(str(why))
    except vk.VkError as error:
        sys.exit(f"Vulkan gives {type(error).__name__}")


if __name__ == "__main__":
    main(*sys.argv[1:])
