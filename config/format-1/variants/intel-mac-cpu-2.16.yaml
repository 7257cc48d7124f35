host: {os: macos}
target: {os: null}
toolchain-: [protoc-3.21, open-macos-sdk-cxx20]
