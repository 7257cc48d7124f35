"""The smoke test: everything that follows the compile, tried first with a sample of the objects.

The sample is compiled in the real build folder, where it stays. The rest happens in a copy of the
artifact folder inside scratch/, and stubs exist only there.
"""
