"""Compiles SPIR-V with a Vulkan driver. A driver may crash, so only child processes load one."""
