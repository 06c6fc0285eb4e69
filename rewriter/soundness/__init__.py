"""Tests and proofs of rules, and comparisons of results. The only importer of hypothesis and mpmath."""
