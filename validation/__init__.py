"""Runs the built-in examples and compares them with published results. See docs/validation.md."""
