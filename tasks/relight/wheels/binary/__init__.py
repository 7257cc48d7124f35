"""Reading ELF, Mach-O and CUDA binaries."""
