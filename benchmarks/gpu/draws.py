"""Times draws or dispatches with versions of one shader: `python -m gpu.draws FILE.spv...`.

Prints a JSON object of times, as ratios to the first version's. A driver may crash, so timing.py runs this
as a child process.

The resources are made up. Every float and texel is in [0.25, 1], and every integer is 1, so that loops end.
A fragment shader fills the target many times over. A vertex shader gets the same attributes for each vertex,
so its triangles have no area and no pixel is shaded.

A compute shader runs on a small grid of workgroups, repeated along z. Its push constants and uniforms are
mostly sizes, so their integers are 16, or nearly every invocation would return at once. What a shader stores
is undone before the next run.
"""

import json
import random
import statistics
import struct
import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import vulkan as vk

from gpu.contents import Place, contents_of
from gpu.device import LAYOUT, Gpu, Recorder
from gpu.generated import drawing_partners_of, idle_version_of
from rewriter.measure.errors import Unmeasurable
from rewriter.measure.vulkan.interface import Interface, interface_of
from rewriter.measure.vulkan.pipelines import ATTRIBUTE_BYTES, FixedState, Handle, Pipelines

_ROUNDS = 21
_DRAW_SECONDS = 0.002
_TARGET_SIDE = 256
_TRIANGLES = 4096  # in each unit of a vertex shader's work
_GRID_SIDE = 4  # in workgroups: the square that is each unit of a compute shader's work
_SIZE = 16
_MOST_UNITS = 1 << 15  # every device dispatches this many workgroups along z
_BUFFER_BYTES = 1 << 14  # the most that every device allows a uniform buffer
_BUFFERS = ("UNIFORM_BUFFER", "STORAGE_BUFFER")
_IMAGES = ("COMBINED_IMAGE_SAMPLER", "SAMPLED_IMAGE", "SAMPLER", "STORAGE_IMAGE")
_CAPABILITIES = {
    *("Matrix", "Shader", "ClipDistance", "CullDistance", "DerivativeControl", "ImageGatherExtended"),
    *("ImageQuery", "Sampled1D", "SampledCubeArray", "GroupNonUniform"),
}
# Capabilities that a device may lack, with the feature that each needs.
_OPTIONAL = {
    **{x: f"shader{x}" for x in ("Float16", "Float64", "Int8", "Int16", "Int64")},
    "StorageBuffer8BitAccess": "storageBuffer8BitAccess",
    "StorageBuffer16BitAccess": "storageBuffer16BitAccess",
    "VulkanMemoryModel": "vulkanMemoryModel",
}
# Narrow, so that writing a pixel takes little of the time.
_COLOUR_FORMATS = {
    "float": vk.VK_FORMAT_R8G8B8A8_UNORM,
    "int": vk.VK_FORMAT_R8G8B8A8_SINT,
    "uint": vk.VK_FORMAT_R8G8B8A8_UINT,
}


class Scene:
    """All that a draw or a dispatch needs but the shader's code."""

    def __init__(self, gpu: Gpu, shader: Interface, code: bytes) -> None:
        self._gpu, self._shader = gpu, shader
        self._contents = contents_of(code, _BUFFER_BYTES)
        present = _CAPABILITIES | {x for x, feature in _OPTIONAL.items() if feature in gpu.features}
        if needs := self._contents.capabilities - present:
            raise Unmeasurable(f"it needs the capability {min(needs)}")
        state = FixedState(gpu.push_constant_bytes, _COLOUR_FORMATS, equal_vertices=True)
        self.pipelines = Pipelines(gpu.device, shader, drawing_partners_of(shader), state)
        self._targets = [gpu.target(x, _TARGET_SIDE) for x in self.pipelines.target_formats]
        self._uniform_integer = _SIZE if shader.stage == "compute" else 1
        self._constants = _numbers(self._contents.integers.get(None, []), self._uniform_integer)
        self._resets: list[Recorder] = []
        integers = (
            x.location * ATTRIBUTE_BYTES + 4 * (x.component + n)
            for x in shader.inputs
            if x.scalar != "float"
            for n in range(x.size)
        )
        self._vertex = gpu.buffer(_numbers(integers))
        self._texels = gpu.buffer(bytes(random.Random(0).choices(range(64, 256), k=_BUFFER_BYTES)))
        linear = vk.VkSamplerCreateInfo(magFilter=vk.VK_FILTER_LINEAR, minFilter=vk.VK_FILTER_LINEAR)
        self._sampler = vk.vkCreateSampler(gpu.device, linear, None)
        self._sets = self._descriptor_sets()
        for place in shader.descriptors:
            self._fill(place)

    def seconds(self, pipelines: Iterable[Handle], units: int) -> list[float]:
        """Return the time that each pipeline takes for `units` units of work."""
        return self._gpu.seconds([partial(self._run, x, units) for x in pipelines], self._reset)

    def _reset(self, commands: Handle) -> None:
        for reset in self._resets:
            reset(commands)

    def _run(self, pipeline: Handle, units: int, commands: Handle) -> None:
        is_compute, layout = self._shader.stage == "compute", self.pipelines.layout
        point = vk.VK_PIPELINE_BIND_POINT_COMPUTE if is_compute else vk.VK_PIPELINE_BIND_POINT_GRAPHICS
        constants = vk.ffi.from_buffer(self._constants)
        vk.vkCmdBindPipeline(commands, point, pipeline)
        vk.vkCmdBindDescriptorSets(commands, point, layout, 0, len(self._sets), self._sets, 0, None)
        vk.vkCmdPushConstants(
            commands, layout, vk.VK_SHADER_STAGE_ALL, 0, self._gpu.push_constant_bytes, constants
        )
        if is_compute:
            vk.vkCmdDispatch(commands, _GRID_SIDE, _GRID_SIDE, units)
        else:
            self._draw(units, commands)

    def _draw(self, units: int, commands: Handle) -> None:
        area = vk.VkRect2D(extent=[_TARGET_SIDE, _TARGET_SIDE])
        targets = [vk.VkRenderingAttachmentInfo(imageView=x, imageLayout=LAYOUT) for x in self._targets]
        rendering = vk.VkRenderingInfo(renderArea=area, layerCount=1, pColorAttachments=targets)
        viewport = vk.VkViewport(width=_TARGET_SIDE, height=_TARGET_SIDE, maxDepth=1)
        vk.vkCmdBeginRendering(commands, rendering)
        vk.vkCmdSetViewport(commands, 0, 1, [viewport])
        vk.vkCmdSetScissor(commands, 0, 1, [area])
        vk.vkCmdBindVertexBuffers(commands, 0, 1, [self._vertex], [0])
        if self._shader.stage == "vertex":
            vk.vkCmdDraw(commands, 3 * _TRIANGLES * units, 1, 0, 0)
        else:
            vk.vkCmdDraw(commands, 3, units, 0, 0)
        vk.vkCmdEndRendering(commands)

    def _descriptor_sets(self) -> Handle:
        count = max(1, sum(x.length for x in self._shader.descriptors.values()))
        sizes = [vk.VkDescriptorPoolSize(_descriptor_type(kind), count) for kind in _BUFFERS + _IMAGES]
        layouts, device = self.pipelines.set_layouts, self._gpu.device
        description = vk.VkDescriptorPoolCreateInfo(maxSets=len(layouts), pPoolSizes=sizes)
        pool = vk.vkCreateDescriptorPool(device, description, None)
        return vk.vkAllocateDescriptorSets(
            device, vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=layouts)
        )

    def _fill(self, place: Place) -> None:
        kind, length = self._shader.descriptors[place]
        if kind in _BUFFERS:
            buffer = self._buffer(place, is_stored=kind == "STORAGE_BUFFER")
            content = {"pBufferInfo": [vk.VkDescriptorBufferInfo(buffer, 0, _BUFFER_BYTES)] * length}
        else:
            view = self._storage_image(place) if kind == "STORAGE_IMAGE" else self._texture(place)
            content = {"pImageInfo": [vk.VkDescriptorImageInfo(self._sampler, view, LAYOUT)] * length}
        write = vk.VkWriteDescriptorSet(
            dstSet=self._sets[place[0]],
            dstBinding=place[1],
            descriptorCount=length,
            descriptorType=_descriptor_type(kind),
            **content,
        )
        vk.vkUpdateDescriptorSets(self._gpu.device, 1, [write], 0, None)

    def _buffer(self, place: Place, is_stored: bool) -> Handle:
        data = _numbers(self._contents.integers[place], 1 if is_stored else self._uniform_integer)
        buffer = self._gpu.buffer(data)
        if is_stored:
            self._resets.append(
                lambda x: vk.vkCmdUpdateBuffer(x, buffer, 0, len(data), vk.ffi.from_buffer(data))
            )
        return buffer

    def _texture(self, place: Place) -> Handle:
        return self._gpu.texture(self._contents.images.get(place, "2D"), self._texels)

    def _storage_image(self, place: Place) -> Handle:
        format_ = self._contents.storage_images[place]
        image, view = self._gpu.storage_image(getattr(vk, f"VK_FORMAT_{format_}"), _TARGET_SIDE)
        texel = vk.ffi.new(
            "VkClearColorValue *", {"uint32": [1] * 4} if "INT" in format_ else {"float32": [0.5] * 4}
        )
        whole = vk.VkImageSubresourceRange(
            aspectMask=vk.VK_IMAGE_ASPECT_COLOR_BIT, levelCount=1, layerCount=1
        )
        self._resets.append(lambda x: vk.vkCmdClearColorImage(x, image, LAYOUT, texel, 1, [whole]))
        return view


def _descriptor_type(kind: str) -> int:
    return getattr(vk, f"VK_DESCRIPTOR_TYPE_{kind}")


def _numbers(integers: Iterable[int], value: int = 1) -> bytearray:
    """A buffer's worth of floats, but for an integer of this value at each of these offsets."""
    source, count = random.Random(0), _BUFFER_BYTES // 4
    data = bytearray(struct.pack(f"{count}f", *(source.uniform(0.25, 1) for _ in range(count))))
    for offset in integers:
        struct.pack_into("i", data, offset, value)
    return data


def _check(shader: Interface) -> None:
    if shader.stage == "vertex" and not shader.inputs:
        raise Unmeasurable("it is a vertex shader without attributes")
    if shader.stage == "fragment" and not shader.outputs:
        raise Unmeasurable("it is a fragment shader that writes no colour")
    if others := {x.kind for x in shader.descriptors.values()} - {*_BUFFERS, *_IMAGES}:
        raise Unmeasurable(f"it binds a descriptor of type {min(others)}")


def _units_of_work(scene: Scene, pipeline: Handle) -> int:
    """Enough for a draw to take `_DRAW_SECONDS`. The first of each pair of draws warms up."""
    units = 1
    while units < _MOST_UNITS and min(scene.seconds([pipeline] * 2, units)) < _DRAW_SECONDS:
        units *= 2
    return units


def time_versions(modules: list[bytes]) -> dict[str, object]:
    """Return each version's time as a ratio to the first's.

    `control` is the first version compiled again. `idle` is a shader that only moves the same data.
    """
    shader = interface_of(modules[0])
    _check(shader)
    scene = Scene(Gpu(), shader, modules[0])
    pipelines = [scene.pipelines.compile(x) for x in (*modules, modules[0], idle_version_of(shader))]
    units = _units_of_work(scene, pipelines[0])
    order, rounds = random.Random(0), []
    for _ in range(1 + _ROUNDS):
        turns = order.sample(range(len(pipelines)), len(pipelines))
        # The first draw is not counted, since it finds the device at rest.
        seconds = scene.seconds((pipelines[n] for n in (turns[-1], *turns)), units)
        rounds.append(dict(zip(turns, seconds[1:])))
    *ratios, control, idle = (
        statistics.median(x[n] / x[0] for x in rounds[1:]) for n in range(1, len(pipelines))
    )
    return {"stage": shader.stage, "ratios": ratios, "control": control, "idle": idle}


def main(*paths: str) -> None:
    """Print the times of these modules, or the device's name if there are none."""
    try:
        print(json.dumps(time_versions([Path(x).read_bytes() for x in paths])) if paths else Gpu().title)
    except Unmeasurable as why:
        sys.exit(str(why))
    except (vk.VkError, vk.VkException) as error:
        sys.exit(f"Vulkan gives {type(error).__name__}")


if __name__ == "__main__":
    main(*sys.argv[1:])
