# The demo, with the build files of PyTorch 2.14 and later in demo-scikit-build/.
extends: demo.yaml
