# The machine ran out of something. These come first, because they look like other failures.
format: 1
failures:
  - kind: disk-full
    signs:
      - error: 'No space left on device|Dis[ck] quota exceeded|\bENOSPC\b|[Ee]rrno[ =]28\b|not enough space on the disk'
      - error: 'Internal error: writing file|error (?:while )?writing .*file|Could not open output file .*tmpxft'
        unless: 'Permission denied|No such file'
      - error: 'died due to signal|Bus error|signal 7\b|[Ff]ailed|write|writing|Error generating|IO failure'
        near: 'No space left on device|Dis[ck] quota exceeded|Internal error: writing file'
    cause: >-
      The disk filled up, under the build or under the temporary folder. Compilers often report that
      as a crash.
    fix: >-
      Free some space, or build on a larger volume and point TMPDIR there too. Then run the same
      command again.
    fix_for:
      relight: >-
        Free some space, or use a larger volume with `artifacts=DIR`, `cache=DIR` and TMPDIR. Then
        run the same command again; finished objects are kept.

  - kind: out-of-memory
    signs:
      - error:
          - 'Killed signal terminated|internal compiler error: Killed|unable to execute command: Killed'
          - '(?:signal|Signal) 9\b|SIGKILL|\] (?:Error 137|Killed)|exit (?:code|status) 137|code=137'
          - '^(?:\S+: (?:line )?\d+: (?:\d+ )?|zsh: )?[Kk]illed\b'
          - 'virtual memory exhausted|memory exhausted|Cannot allocate memory|(?:instance of .|of type |what\(\): )std::bad_alloc|^MemoryError'
          - '[Oo]ut of memory|Memory allocation failure|已杀死|Getötet'
        unless: '(?:CUDA|MPS backend|HIP)(?: error:)? out of memory|[Cc]ode ?[Ss]ignature'
    cause: The machine ran out of memory, so the system killed the program or refused it more.
    fix: >-
      For a build, run fewer compilers at once: set `MAX_JOBS=1`, or give make or ninja -j1. If that
      is not enough, add swap or RAM, or raise the container's memory limit.
    fix_for:
      relight: >-
        Run again with fewer jobs, such as `jobs=1`; finished objects are kept. If one job alone
        fails, add swap or RAM, or raise the container's memory limit.

  - kind: deadline-reached
    signs:
      - error: 'FAILED: '
        near: 'relight: not started, because the deadline has passed'
    cause: Nothing is wrong. The deadline passed, so no further compile was started.
    fix: Run the same command again to carry on.
