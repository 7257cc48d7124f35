# The demo, with the CUDA kernels and the build files in demo-cuda/.
extends: demo.yaml
