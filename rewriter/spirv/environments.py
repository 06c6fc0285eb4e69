"""The target environments that spirv-opt names, each with the latest version of SPIR-V that it takes."""

LATEST_VERSIONS = {
    **{f"spv1.{minor}": (1, minor) for minor in range(7)},
    **{f"vulkan1.{release}": (1, minor) for release, minor in enumerate((0, 3, 5, 6, 6))},
    "vulkan1.1spv1.4": (1, 4),
    **{f"opengl{release}": (1, 0) for release in ("4.0", "4.1", "4.2", "4.3", "4.5")},
    **{
        f"opencl{release}{profile}": (1, 2 if release == "2.2" else 0)
        for release in ("1.2", "2.0", "2.1", "2.2")
        for profile in ("", "embedded")
    },
}
