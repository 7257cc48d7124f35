# Debian's PyTorch 2.6.0 with oneDNN, cpuinfo and sleef, which Debian links instead of compiling.
format: 1
extends: debian-2.6.yaml
timestamp: 1738108800

repositories:
  pytorch:
    submodules:
      third_party/cpuinfo: cpuinfo
      third_party/ideep: ideep
      third_party/sleef: sleef
  cpuinfo:
    archive:
      url: debian:cpuinfo/cpuinfo_0.0~git20250905.877328f.orig.tar.xz
      sha256: 557ca404a3836b9f335a3a06b65ff9fe9dbaaefab7fb5c0185f53d9f33615a10
  sleef:
    archive:
      url: debian:sleef/sleef_3.9.0.orig.tar.gz
      sha256: b2a1acd3f1860299848b4e24238a4609fbb85761a1a85bac5573347b90d0440b
  ideep:
    archive:
      url: debian:ideep/ideep_0.0~git20250115.9873ffc.orig.tar.xz
      sha256: de75239f0a6fe5216d4a3d7454f1804df2d1147bd5e50e971cdeb7f48905a686
    submodules: {mkl-dnn: onednn}
  onednn:
    archive:
      url: debian:onednn/onednn_3.7.2+ds.orig.tar.xz
      sha256: 0cc51ca26c1af6a2bb1e71e378e7046f3ceb3e71791ee9d4e246d50f904a6ea6
