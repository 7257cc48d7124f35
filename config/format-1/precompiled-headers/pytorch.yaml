extends: pytorch-headers.yaml
