"""Checking that a wheel will load on the machines that its tag names."""
