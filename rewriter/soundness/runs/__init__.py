"""Tests that two programs do the same, by running both."""
