"""The statistics that RADV's compiler gives for a shader."""

import os
from collections.abc import Iterator, Sequence

import vulkan as vk

from rewriter.measure.errors import Unmeasurable
from rewriter.measure.vulkan.interface import interface_of
from rewriter.measure.vulkan.partners import partners_of
from rewriter.measure.vulkan.pipelines import STAGE_BITS, WIDE_FORMATS, FixedState, Handle, Pipelines

_STATE = FixedState(
    push_constant_bytes=256,  # all that RADV has
    colour_formats=WIDE_FORMATS,
    depth_format=vk.VK_FORMAT_D32_SFLOAT,
    flags=vk.VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR,
)


class Radv:
    """RADV, set through this process's environment to compile for one family of GPUs, and to need none."""

    def __init__(self, family: str) -> None:
        # With culling in the shader, RADV would put a second copy of a vertex's position into its code.
        os.environ.update(RADV_FORCE_FAMILY=family, RADV_DEBUG="nocache,nonggc", NODEVICE_SELECT="1")
        os.environ.setdefault("VK_LOADER_DRIVERS_SELECT", "*radeon*")
        if (gpu := _find_gpu()) is None:
            raise Unmeasurable("radv needs Mesa's RADV driver, as in Debian's mesa-vulkan-drivers")
        self.title = title_of(gpu)
        self._gpu = gpu

    def statistics(self, modules: Sequence[bytes]) -> Iterator[dict[str, int]]:
        """Yield the statistics of each version of a shader, in the pipeline that the first asks for."""
        if not modules:
            return
        shader = interface_of(modules[0])
        try:
            device = _open(self._gpu)
            pipelines = Pipelines(device, shader, partners_of(shader), _STATE)
            for module in modules:
                yield _statistics_of(device, pipelines.compile(module), shader.stage)
        except (vk.VkError, vk.VkException) as error:
            raise Unmeasurable(f"Vulkan gives {type(error).__name__}") from None


def title_of(gpu: Handle) -> str:
    """Return the name of a physical device, with its driver's name and version."""
    driver = vk.VkPhysicalDeviceDriverProperties()
    properties = vk.VkPhysicalDeviceProperties2(pNext=driver)
    vk.vkGetPhysicalDeviceProperties2(gpu, properties)
    names = properties.properties.deviceName, driver.driverName, driver.driverInfo
    return "{}, driver {} {}".format(*(vk.ffi.string(x).decode() for x in names))


def _find_gpu() -> Handle | None:
    application = vk.VkApplicationInfo(apiVersion=vk.VK_MAKE_VERSION(1, 3, 0))
    try:
        instance = vk.vkCreateInstance(vk.VkInstanceCreateInfo(pApplicationInfo=application), None)
        gpus = vk.vkEnumeratePhysicalDevices(instance)
    except (vk.VkError, vk.VkException):
        return None
    return next((x for x in gpus if "RADV" in vk.vkGetPhysicalDeviceProperties(x).deviceName), None)


def _open(gpu: Handle) -> Handle:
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


def _statistics_of(device: Handle, pipeline: Handle, stage: str) -> dict[str, int]:
    def query(topic: str, subject: Handle) -> Handle:
        return vk.vkGetDeviceProcAddr(device, f"vkGetPipelineExecutable{topic}KHR")(device, subject)

    executables = query("Properties", vk.VkPipelineInfoKHR(pipeline=pipeline))
    index = next(n for n, x in enumerate(executables) if x.stages & STAGE_BITS[stage])
    executable = vk.VkPipelineExecutableInfoKHR(pipeline=pipeline, executableIndex=index)
    return {x.name: x.value.u64 for x in query("Statistics", executable)}
