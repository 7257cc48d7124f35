"""Code that runs in the wheel's Python (3.8+), and imports nothing else of relight."""
