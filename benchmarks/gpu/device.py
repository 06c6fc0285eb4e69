"""A Vulkan device, the resources that a draw or a dispatch needs, and a clock for its commands."""

from collections.abc import Callable, Sequence

import vulkan as vk

from rewriter.measure.errors import Unmeasurable
from rewriter.measure.vulkan.pipelines import Handle
from rewriter.measure.vulkan.statistics import title_of

_BEST_FIRST = ("DISCRETE_GPU", "INTEGRATED_GPU", "VIRTUAL_GPU", "CPU", "OTHER")
_ANY_BUFFER_USE = (
    vk.VK_BUFFER_USAGE_TRANSFER_SRC_BIT
    | vk.VK_BUFFER_USAGE_TRANSFER_DST_BIT
    | vk.VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT
    | vk.VK_BUFFER_USAGE_STORAGE_BUFFER_BIT
    | vk.VK_BUFFER_USAGE_VERTEX_BUFFER_BIT
)
_QUEUE_USES = vk.VK_QUEUE_GRAPHICS_BIT | vk.VK_QUEUE_COMPUTE_BIT
_COLOUR = vk.VK_IMAGE_ASPECT_COLOR_BIT
_EVERY_STAGE = vk.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
_TIMEOUT_NANOSECONDS = 30 * 10**9
LAYOUT = vk.VK_IMAGE_LAYOUT_GENERAL  # of every image
TEXTURE_SIDE = 16

Recorder = Callable[[Handle], None]  # puts commands into a command buffer


class Gpu:
    """The best Vulkan device that there is. Nothing is freed before the process ends."""

    def __init__(self) -> None:
        gpu, family = _best_device()
        properties = vk.vkGetPhysicalDeviceProperties(gpu)
        self.title = title_of(gpu)
        self.push_constant_bytes = properties.limits.maxPushConstantsSize
        self._tick = properties.limits.timestampPeriod / 1e9
        self._memory = vk.vkGetPhysicalDeviceMemoryProperties(gpu)
        queue = vk.VkDeviceQueueCreateInfo(queueFamilyIndex=family, pQueuePriorities=[1.0])
        # All that it has. That includes robust access, so a made-up index cannot leave a buffer.
        latest = vk.VkPhysicalDeviceVulkan13Features()
        later = vk.VkPhysicalDeviceVulkan12Features(pNext=latest)
        early = vk.VkPhysicalDeviceVulkan11Features(pNext=later)
        features = vk.VkPhysicalDeviceFeatures2(pNext=early)
        vk.vkGetPhysicalDeviceFeatures2(gpu, features)
        groups = features.features, early, later, latest
        self.features = {name for x in groups for name in dir(x) if getattr(x, name) == vk.VK_TRUE}
        device = vk.VkDeviceCreateInfo(pNext=features, pQueueCreateInfos=[queue])
        self.device = vk.vkCreateDevice(gpu, device, None)
        self._queue = vk.vkGetDeviceQueue(self.device, family, 0)
        pool = vk.VkCommandPoolCreateInfo(queueFamilyIndex=family)
        self._commands = vk.vkCreateCommandPool(self.device, pool, None)

    def seconds(self, jobs: Sequence[Recorder], reset: Recorder) -> list[float]:
        """Return the time of each job, by the device's clock.

        They run in turn, in one submission, each after a `reset` that is not timed.
        """
        count = 2 * len(jobs)
        queries = vk.VkQueryPoolCreateInfo(queryType=vk.VK_QUERY_TYPE_TIMESTAMP, queryCount=count)
        pool = vk.vkCreateQueryPool(self.device, queries, None)

        def record(commands: Handle) -> None:
            vk.vkCmdResetQueryPool(commands, pool, 0, count)
            for number, job in enumerate(jobs):
                reset(commands)
                _barrier(commands)
                vk.vkCmdWriteTimestamp(commands, vk.VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 2 * number)
                _barrier(commands)
                job(commands)
                _barrier(commands)
                vk.vkCmdWriteTimestamp(
                    commands, vk.VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 2 * number + 1
                )

        self._run(record)
        ticks = vk.ffi.new("uint64_t[]", count)
        vk.vkGetQueryPoolResults(self.device, pool, 0, count, 8 * count, ticks, 8, vk.VK_QUERY_RESULT_64_BIT)
        return [(ticks[n + 1] - ticks[n]) * self._tick for n in range(0, count, 2)]

    def buffer(self, data: bytes) -> Handle:
        """Create a buffer in the device's own memory. The data is at most 64 KiB."""
        description = vk.VkBufferCreateInfo(size=len(data), usage=_ANY_BUFFER_USE)
        buffer = vk.vkCreateBuffer(self.device, description, None)
        memory = self._allocate(vk.vkGetBufferMemoryRequirements(self.device, buffer))
        vk.vkBindBufferMemory(self.device, buffer, memory, 0)
        self._run(lambda x: vk.vkCmdUpdateBuffer(x, buffer, 0, len(data), vk.ffi.from_buffer(data)))
        return buffer

    def texture(self, view: str, texels: Handle) -> Handle:
        """Create a view of this type, on an image filled from a buffer of 8-bit colours."""
        shape = view.removesuffix("_ARRAY")
        extent = [TEXTURE_SIDE if axis < {"1D": 1, "3D": 3}.get(shape, 2) else 1 for axis in range(3)]
        layers = 1 if view in ("1D", "2D", "3D") else 6
        usage = vk.VK_IMAGE_USAGE_SAMPLED_BIT | vk.VK_IMAGE_USAGE_TRANSFER_DST_BIT
        image, result = self._image(view, vk.VK_FORMAT_R8G8B8A8_UNORM, extent, layers, usage)
        whole = vk.VkImageSubresourceLayers(aspectMask=_COLOUR, layerCount=layers)
        region = vk.VkBufferImageCopy(imageSubresource=whole, imageExtent=extent)
        self._run(lambda x: vk.vkCmdCopyBufferToImage(x, texels, image, LAYOUT, 1, [region]))
        return result

    def storage_image(self, format_: int, side: int) -> tuple[Handle, Handle]:
        """Create an image to load from and store to, and its view."""
        usage = vk.VK_IMAGE_USAGE_STORAGE_BIT | vk.VK_IMAGE_USAGE_TRANSFER_DST_BIT
        return self._image("2D", format_, [side, side, 1], 1, usage)

    def target(self, format_: int, side: int) -> Handle:
        """Create a view to draw into."""
        return self._image("2D", format_, [side, side, 1], 1, vk.VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT)[1]

    def _image(
        self, view: str, format_: int, extent: list[int], layers: int, usage: int
    ) -> tuple[Handle, Handle]:
        is_cube = view.startswith("CUBE")
        description = vk.VkImageCreateInfo(
            flags=vk.VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT if is_cube else 0,
            imageType=getattr(vk, f"VK_IMAGE_TYPE_{'2D' if is_cube else view[:2]}"),
            format=format_,
            extent=extent,
            mipLevels=1,
            arrayLayers=layers,
            samples=1,
            usage=usage,
        )
        image = vk.vkCreateImage(self.device, description, None)
        memory = self._allocate(vk.vkGetImageMemoryRequirements(self.device, image))
        vk.vkBindImageMemory(self.device, image, memory, 0)
        whole = vk.VkImageSubresourceRange(aspectMask=_COLOUR, levelCount=1, layerCount=layers)
        change = vk.VkImageMemoryBarrier(newLayout=LAYOUT, image=image, subresourceRange=whole)
        self._run(lambda x: _barrier(x, change))
        view_type = getattr(vk, f"VK_IMAGE_VIEW_TYPE_{view}")
        result = vk.VkImageViewCreateInfo(
            image=image, viewType=view_type, format=format_, subresourceRange=whole
        )
        return image, vk.vkCreateImageView(self.device, result, None)

    def _allocate(self, needs: Handle) -> Handle:
        allowed = [n for n in range(self._memory.memoryTypeCount) if needs.memoryTypeBits >> n & 1]
        local = vk.VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
        index = max(allowed, key=lambda n: self._memory.memoryTypes[n].propertyFlags & local)
        request = vk.VkMemoryAllocateInfo(allocationSize=needs.size, memoryTypeIndex=index)
        return vk.vkAllocateMemory(self.device, request, None)

    def _run(self, record: Recorder) -> None:
        request = vk.VkCommandBufferAllocateInfo(commandPool=self._commands, commandBufferCount=1)
        buffers = vk.vkAllocateCommandBuffers(self.device, request)
        vk.vkBeginCommandBuffer(buffers[0], vk.VkCommandBufferBeginInfo())
        _barrier(buffers[0])
        record(buffers[0])
        vk.vkEndCommandBuffer(buffers[0])
        done = vk.vkCreateFence(self.device, vk.VkFenceCreateInfo(), None)
        submission = vk.VkSubmitInfo(pCommandBuffers=[buffers[0]])
        vk.vkQueueSubmit(self._queue, 1, [submission], done)
        vk.vkWaitForFences(self.device, 1, [done], True, _TIMEOUT_NANOSECONDS)


def _best_device() -> tuple[Handle, int]:
    """Return the best device, and a family of its queues that draws, computes and has a clock."""
    version = vk.VK_MAKE_VERSION(1, 3, 0)
    application = vk.VkApplicationInfo(apiVersion=version)
    instance = vk.vkCreateInstance(vk.VkInstanceCreateInfo(pApplicationInfo=application), None)
    gpus = [(x, vk.vkGetPhysicalDeviceProperties(x)) for x in vk.vkEnumeratePhysicalDevices(instance)]
    for kind in _BEST_FIRST:
        for gpu, about in gpus:
            if (
                about.deviceType == getattr(vk, f"VK_PHYSICAL_DEVICE_TYPE_{kind}")
                and about.apiVersion >= version
            ):
                for number, family in enumerate(vk.vkGetPhysicalDeviceQueueFamilyProperties(gpu)):
                    if family.queueFlags & _QUEUE_USES == _QUEUE_USES and family.timestampValidBits:
                        return gpu, number
    raise Unmeasurable("none has Vulkan 1.3, graphics and timestamps")


def _barrier(commands: Handle, *images: Handle) -> None:
    anything = vk.VK_ACCESS_MEMORY_READ_BIT | vk.VK_ACCESS_MEMORY_WRITE_BIT
    memory = vk.VkMemoryBarrier(srcAccessMask=anything, dstAccessMask=anything)
    vk.vkCmdPipelineBarrier(
        commands, _EVERY_STAGE, _EVERY_STAGE, 0, 1, [memory], 0, None, len(images), list(images) or None
    )
