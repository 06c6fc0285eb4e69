"""Many shaders at once: in this process, on several cores, or on other machines."""
