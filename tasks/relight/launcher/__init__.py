"""The program that every compile and link goes through. docs/speed.md explains the design.

    ninja → front → ccache → back → compiler or distcc

The front takes the artifact folder out of the command and names the family's header as plain
text. ccache therefore sees the same command in every folder, and no precompiled file. The back
runs only on a cache miss, and swaps the header for its precompiled form.

It starts twice for each object, without site-packages. Importing `json`, `re` or `hashlib` would
take as long as starting Python, so it does without them.
"""
