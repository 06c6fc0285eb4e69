"""Compiles and draws shaders with a Vulkan driver."""
