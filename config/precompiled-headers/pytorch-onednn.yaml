# Another name for pytorch.yaml, which covers oneDNN too.
extends: pytorch.yaml
