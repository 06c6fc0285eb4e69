"""GLSL text to the IR, and back."""
