# What the open SDK needs for C++20, which torch uses from 2.12. Apple's own SDK needs nothing.
format: 1
choices:
  - when: {host: [linux]}
    needs: [open-macos-sdk]
    commands:
      # libc++ 16 marks <format>'s classes as missing from every macOS, and its <vector> names
      # them. They arrived in 13.3. Every other check of the deployment target stays.
      - - sed
        - -i
        - -z
        - -E
        - s/(define _LIBCPP_AVAILABILITY_FORMAT[\\[:space:]]+__attribute__\(\()unavailable/\1availability(macos,strict,introduced=13.3)/
        - sdk/usr/include/c++/v1/__availability
    flags:
      # With modules on, the C headers leave rsize_t to a module that this SDK does not have.
      CXXFLAGS: -Xclang -fno-cxx-modules
      CPPFLAGS: -Xclang -fno-cxx-modules
