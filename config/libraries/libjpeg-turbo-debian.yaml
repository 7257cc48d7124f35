# The same archive, from a Debian mirror.
extends: libjpeg-turbo
archives:
  - url: debian:libjpeg-turbo/libjpeg-turbo_2.1.5.orig.tar.gz
    sha256: 254f3642b04e309fee775123133c6464181addc150499561020312ec61c1bf7c
