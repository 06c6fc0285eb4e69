"""Runs and times shaders with a Vulkan driver."""
