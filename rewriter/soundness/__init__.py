"""Tests and proofs that rules claim nothing false. The only importer of hypothesis and mpmath."""
