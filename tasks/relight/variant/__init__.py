"""The schema of variant files, and the loader for all config."""
