"""The procedural rewrites: identities that are applied by Python code, and not by a rule's pattern.

Each is a module of its own name, and is listed in `registry`.
"""
