# Makes a fetched nvcc give the same bytes in every folder. It must follow the toolkit's recipe.
format: 1
supports: {host: [linux-x86_64]}
files:
  cuda/bin/name-the-module: |
    #!/bin/sh -e
    # nvcc's front end names anonymous namespaces after the source's absolute path, the time and
    # its process ID. Given a name in a file, it uses that instead: here, one made from the source.
    before= makes_id=
    for word do
      shift
      case $before in
        --module_id_file_name) id_file=$word ;;
        --orig_src_file_name) name=$word ;;
      esac
      before=$word
      if [ "$word" = --gen_module_id_file ]; then makes_id=1; else set -- "$@" "$word"; fi
    done
    if [ "$makes_id" ]; then  # The last word is the preprocessed source.
      sum=$({ echo "$name"; grep -av '^#' "$word"; } | cksum | tr ' ' _)
      printf '_%s' "$sum" > "$id_file"
    fi
    exec "$0.real" "$@"
commands:
  - [mv, cuda/bin/cudafe++, cuda/bin/cudafe++.real]
  - [mv, cuda/bin/name-the-module, cuda/bin/cudafe++]
flags:
  NVCC_APPEND_FLAGS: --objdir-as-tempdir  # Or the object holds a temporary file's random name.
