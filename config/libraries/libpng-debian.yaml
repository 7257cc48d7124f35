# The release that Debian 13 has.
extends: libpng
version: 1.6.48
archives:
  - url: debian:libpng1.6/libpng1.6_1.6.48.orig.tar.gz
    sha256: b17e99026055727e8cba99160c3a9a7f9af788e9f786daeadded5a42243f1dd0
