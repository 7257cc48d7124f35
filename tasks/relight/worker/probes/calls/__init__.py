"""Checking single calls as the dispatcher makes them, whatever the code. Needs torch 2.2."""
