# How far each shipped variant is proven. `doit variants` and docs/evidence.md show this, and a
# release goes ahead without a variant that has never been built.
#
#   run    Built, and verified on the hardware that it is for.
#   built  Its wheels were built, but not run on that hardware.
#   smoke  It passed `doit smoke`. `source` says on which source.
#   read   Its source or its official wheels were only read.
format: 1
variants:
  amd-mps: {level: read}
  amd-mps-2.7: {level: smoke, source: a copy of 2.7.0a0 without Metal}
  amd-mps-2.8: {level: read}
  amd-mps-2.11: {level: smoke, source: main of June 2026 without Metal}
  apple-mps: {level: read}
  cuda-mac: {level: read}
  cuda-mac-1.13: {level: read}
  debian-cpu: {level: run}
  debian-cpu-mkl: {level: run}
  debian-cuda: {level: read}
  debian-intel-mac: {level: built}
  demo: {level: run}
  demo-cuda: {level: run}
  demo-intel-mac: {level: built}
  demo-scikit-build: {level: run}
  intel-mac-cpu: {level: read}
  intel-mac-cpu-2.16: {level: smoke, source: main of June 2026}
  linux-cpu: {level: smoke, source: Debian's 2.6.0}
  linux-cuda: {level: smoke, source: Debian's 2.6.0}
  linux-cuda-2.16: {level: smoke, source: main of June 2026}
