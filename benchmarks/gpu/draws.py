"""Times draws with versions of one shader: `python -m gpu.draws FILE.spv...`.

Prints a JSON object of times, as ratios to the first version's. A driver may crash, so timing.py runs this
as a child process.

The resources are made up. Every float and texel is in [0.25, 1], and every integer is 1, so that loops end.
A fragment shader fills the target many times over. A vertex shader gets the same attributes for each vertex,
so its triangles have no area and no pixel is shaded.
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

from gpu.device import LAYOUT, Gpu
from gpu.interface import Interface, Unsupported, contents_of, interface_of
from gpu.partners import drawing_partners_of, idle_version_of
from gpu.pipelines import ATTRIBUTE_BYTES, Handle, Pipelines, Settings

_ROUNDS = 21
_DRAW_SECONDS = 0.002
_TARGET_SIDE = 256
_TRIANGLES = 4096  # in each unit of a vertex shader's work
_MOST_UNITS = 1 << 16
_BUFFER_BYTES = 1 << 14  # the most that every device allows a uniform buffer
_BUFFERS = ("UNIFORM_BUFFER", "STORAGE_BUFFER")
_TEXTURES = ("COMBINED_IMAGE_SAMPLER", "SAMPLED_IMAGE", "SAMPLER")
_CAPABILITIES = {
    *("Matrix", "Shader", "ClipDistance", "CullDistance", "DerivativeControl", "ImageGatherExtended"),
    *("ImageQuery", "Sampled1D", "SampledCubeArray"),
}
# Narrow, so that writing a pixel takes little of the time.
_COLOUR_FORMATS = {
    "float": vk.VK_FORMAT_R8G8B8A8_UNORM,
    "int": vk.VK_FORMAT_R8G8B8A8_SINT,
    "uint": vk.VK_FORMAT_R8G8B8A8_UINT,
}


class Scene:
    """All that a draw needs but the shader's code."""

    def __init__(self, gpu: Gpu, shader: Interface, code: bytes) -> None:
        self._gpu, self._shader = gpu, shader
        self._contents = contents_of(code, _BUFFER_BYTES)
        if needs := self._contents.capabilities - _CAPABILITIES:
            raise Unsupported(f"it needs the capability {min(needs)}")
        settings = Settings(gpu.push_constant_bytes, _COLOUR_FORMATS, equal_vertices=True)
        self.pipelines = Pipelines(gpu.device, shader, drawing_partners_of(shader), settings)
        self._targets = [gpu.target(x, _TARGET_SIDE) for x in self.pipelines.target_formats]
        self._constants = _numbers(self._contents.integers.get(None, []))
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

    def draw(self, pipeline: Handle, units: int, commands: Handle) -> None:
        """Record a draw of `units` units of work into a command buffer."""
        graphics, layout = vk.VK_PIPELINE_BIND_POINT_GRAPHICS, self.pipelines.layout
        area = vk.VkRect2D(extent=[_TARGET_SIDE, _TARGET_SIDE])
        targets = [vk.VkRenderingAttachmentInfo(imageView=x, imageLayout=LAYOUT) for x in self._targets]
        rendering = vk.VkRenderingInfo(renderArea=area, layerCount=1, pColorAttachments=targets)
        viewport = vk.VkViewport(width=_TARGET_SIDE, height=_TARGET_SIDE, maxDepth=1)
        constants = vk.ffi.from_buffer(self._constants)
        vk.vkCmdBeginRendering(commands, rendering)
        vk.vkCmdBindPipeline(commands, graphics, pipeline)
        vk.vkCmdSetViewport(commands, 0, 1, [viewport])
        vk.vkCmdSetScissor(commands, 0, 1, [area])
        vk.vkCmdBindVertexBuffers(commands, 0, 1, [self._vertex], [0])
        vk.vkCmdBindDescriptorSets(commands, graphics, layout, 0, len(self._sets), self._sets, 0, None)
        vk.vkCmdPushConstants(
            commands, layout, vk.VK_SHADER_STAGE_ALL, 0, self._gpu.push_constant_bytes, constants
        )
        if self._shader.stage == "vertex":
            vk.vkCmdDraw(commands, 3 * _TRIANGLES * units, 1, 0, 0)
        else:
            vk.vkCmdDraw(commands, 3, units, 0, 0)
        vk.vkCmdEndRendering(commands)

    def _descriptor_sets(self) -> Handle:
        count = max(1, sum(x.length for x in self._shader.descriptors.values()))
        sizes = [vk.VkDescriptorPoolSize(_descriptor_type(kind), count) for kind in _BUFFERS + _TEXTURES]
        layouts, device = self.pipelines.set_layouts, self._gpu.device
        description = vk.VkDescriptorPoolCreateInfo(maxSets=len(layouts), pPoolSizes=sizes)
        pool = vk.vkCreateDescriptorPool(device, description, None)
        return vk.vkAllocateDescriptorSets(
            device, vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=layouts)
        )

    def _fill(self, place: tuple[int, int]) -> None:
        kind, length = self._shader.descriptors[place]
        if kind in _BUFFERS:
            buffer = self._gpu.buffer(_numbers(self._contents.integers[place]))
            content = {"pBufferInfo": [vk.VkDescriptorBufferInfo(buffer, 0, _BUFFER_BYTES)] * length}
        else:
            view = self._gpu.texture(self._contents.images.get(place, "2D"), self._texels)
            content = {"pImageInfo": [vk.VkDescriptorImageInfo(self._sampler, view, LAYOUT)] * length}
        write = vk.VkWriteDescriptorSet(
            dstSet=self._sets[place[0]],
            dstBinding=place[1],
            descriptorCount=length,
            descriptorType=_descriptor_type(kind),
            **content,
        )
        vk.vkUpdateDescriptorSets(self._gpu.device, 1, [write], 0, None)


def _descriptor_type(kind: str) -> int:
    return getattr(vk, f"VK_DESCRIPTOR_TYPE_{kind}")


def _numbers(integers: Iterable[int]) -> bytearray:
    """A buffer's worth of floats, but for integers at these offsets."""
    source, count = random.Random(0), _BUFFER_BYTES // 4
    data = bytearray(struct.pack(f"{count}f", *(source.uniform(0.25, 1) for _ in range(count))))
    for offset in integers:
        struct.pack_into("i", data, offset, 1)
    return data


def _check(shader: Interface) -> None:
    if shader.stage == "compute":
        raise Unsupported("it is a compute shader")
    if shader.stage == "vertex" and not shader.inputs:
        raise Unsupported("it is a vertex shader without attributes")
    if shader.stage == "fragment" and not shader.outputs:
        raise Unsupported("it is a fragment shader that writes no colour")
    if others := {x.kind for x in shader.descriptors.values()} - {*_BUFFERS, *_TEXTURES}:
        raise Unsupported(f"it binds a descriptor of type {min(others)}")


def _units_of_work(gpu: Gpu, scene: Scene, pipeline: Handle) -> int:
    """Enough for a draw to take `_DRAW_SECONDS`. The first of each pair of draws warms up."""
    units = 1
    while (
        units < _MOST_UNITS and min(gpu.seconds([partial(scene.draw, pipeline, units)] * 2)) < _DRAW_SECONDS
    ):
        units *= 2
    return units


def time_versions(modules: list[bytes]) -> dict[str, object]:
    """Return each version's time as a ratio to the first's.

    `control` is the first version compiled again. `idle` is a shader that only moves the same data.
    """
    shader = interface_of(modules[0])
    _check(shader)
    gpu = Gpu()
    scene = Scene(gpu, shader, modules[0])
    pipelines = [scene.pipelines.compile(x) for x in (*modules, modules[0], idle_version_of(shader))]
    units = _units_of_work(gpu, scene, pipelines[0])
    order, rounds = random.Random(0), []
    for _ in range(1 + _ROUNDS):
        turns = order.sample(range(len(pipelines)), len(pipelines))
        # The first draw is not counted, since it finds the device at rest.
        seconds = gpu.seconds([partial(scene.draw, pipelines[n], units) for n in (turns[-1], *turns)])
        rounds.append(dict(zip(turns, seconds[1:])))
    *ratios, control, idle = (
        statistics.median(x[n] / x[0] for x in rounds[1:]) for n in range(1, len(pipelines))
    )
    return {"stage": shader.stage, "ratios": ratios, "control": control, "idle": idle}


def main(*paths: str) -> None:
    """Print the times of these modules, or the device's name if there are none."""
    try:
        print(json.dumps(time_versions([Path(x).read_bytes() for x in paths])) if paths else Gpu().title)
    except Unsupported as why:
        sys.exit(str(why))
    except (vk.VkError, vk.VkException) as error:
        sys.exit(f"Vulkan gives {type(error).__name__}")


if __name__ == "__main__":
    main(*sys.argv[1:])
