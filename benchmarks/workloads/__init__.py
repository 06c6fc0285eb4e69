"""Generated shaders to measure the optimiser on."""
