extends: onednn-headers.yaml
