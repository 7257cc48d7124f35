"""Runs in the wheel's Python (3.8+): the standard library and the wheels only.

Imports between these modules are relative, because `launch.py` loads the package on its own.
"""
