"""Proves rules with Z3. The only importer of z3."""
