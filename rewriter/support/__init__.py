"""Plumbing that knows nothing of shaders: source text, files, the cache and TOML."""
