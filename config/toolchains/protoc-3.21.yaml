# For cross builds on Linux: a protoc that runs here, of exactly the version in Debian's sources and in 2.16.
format: 1
supports: {host: [linux-x86_64, macos]}
choices:
  - when: {host: [linux]}
    packages:
      - url: conda-forge:linux-64/libprotobuf-3.21.12-h3eb15da_0.conda
        sha256: 760118d7879b5524e118db1c75cc2a5dfceb2c4940dcae94751a94786c8cf12b
        license: BSD-3-Clause
        take: {"bin/protoc*": host/bin, "lib/libproto*.so.*": host/lib}
    files:
      cmake/protoc.cmake: |
        get_filename_component(CAFFE2_CUSTOM_PROTOC_EXECUTABLE
          "${CMAKE_CURRENT_LIST_DIR}/../host/bin/protoc" ABSOLUTE)
