"""The graph of stages, the adapter to doit, the session and the display."""
