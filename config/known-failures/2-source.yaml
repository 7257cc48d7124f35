# Fetching and patching.
format: 1
failures:
  - kind: repository-gone
    signs:
      - error:
          - 'Repository not found|repository .* (?:not found|does not exist)'
          - 'could not read (?:Username|Password) for|Authentication failed for'
          - 'returned error: (?:404|410)|does not appear to be a git repository|[Pp]roject .* not be found'
    cause: >-
      The repository, often a submodule that an old tag pins, has been deleted, moved or made
      private. git asks for a password in each case.
    fix: >-
      Find a copy that still exists, and use its address. For a submodule, run `git submodule
      set-url PATH URL`. A private repository needs your credentials.
    fix_for:
      relight: >-
        Name a copy that still exists in the variant, as `submodules: {<path>: <url>}` under the
        project (or as its `url:`), or fetch from one with `mirror=FROM=TO`.

  - kind: commit-not-served
    signs:
      - error:
          - "not our ref|unadvertised object|couldn't find remote ref|Remote branch .* not found"
          - 'but it did not contain|reference is not a tree|Unable to checkout .* in submodule path'
    cause: The repository no longer has the tag or commit that is asked for, or a mirror lacks it.
    fix: >-
      Check the name of the tag or commit. For a submodule, run `git submodule sync` and try again,
      or point it at a repository that has the commit.
    fix_for:
      relight: >-
        Check the project's `ref:` and `commit:`. Update the mirror, or name a repository that has
        the commit in `url:` or `submodules:`.

  - kind: network-failure
    signs:
      - error:
          - 'RPC failed|remote end hung up|early EOF|unexpected disconnect|bytes of body are still expected'
          - '(?:index|fetch)-pack(?: failed|: )|[Cc]ould(?: not|n.t) resolve (?:host|proxy)|unable to (?:look up|connect)'
          - 'Failed to connect to|Could(?: not|n.t) connect to server|Connection (?:timed out|reset|refused|broken)'
          - '(?:Operation|Read) timed out|Empty reply from server|Network is unreachable|Recv failure'
          - 'gnutls_handshake|GnuTLS recv error|SSL_(?:read|connect|ERROR_SYSCALL)|transfer closed with'
          - 'HTTP2 framing layer|HTTP/2 stream|SSL connection timeout|Operation too slow|No route to host'
          - 'returned error: (?:429|5\d\d)|failure in name resolution|Name or service not known|nodename nor servname'
      - error: '[Cc]lone of .* into submodule path .* failed|Failed to clone .* a second time'
        unless: 'not found|already exists|Permission denied|not allowed'
      - error: 'Could not find a version that satisfies'
        near: 'Retrying .* after connection broken'
    cause: The network failed during a clone or download.
    fix: Run the same command again. If it keeps failing, check the proxy and firewall settings.
    fix_for:
      relight: >-
        Run the same command again; what was fetched is kept. On an unreliable connection, or behind
        a firewall, use a local copy with `mirror=DIR`.

  - kind: submodule-missing
    signs:
      - error:
          - 'Could not find any of .* in |Could not find .*/(?:third_party|torch/lib)/|Did you run .git submodule update'
          - '(?:third_party|torch/lib)/\S+ does not (?:contain a CMakeLists|appear to contain CMakeLists)'
          - '[Ss]ubmodules? (?:\S+ )?(?:is |are )?(?:missing|not (?:initiali[sz]ed|checked out))|git submodule update --init'
          - "third_party/\\S+', (?:needed by .* missing and no known rule|needed by .*Stop\\.)|include could not find (?:requested|load) file: \\S*third_party/"
          - 'given source "\S*third_party/[^"]*" which is not an existing directory'
          - 'Cannot find source file: \S*third_party/'
          - 'No download info given for .* \S*third_party/'
    cause: >-
      A submodule's folder is empty or incomplete. A plain `git submodule update` can miss that.
    fix: >-
      Run `git submodule update --init --recursive --force`. GitHub's source archives have no
      submodules, so use a clone.
    fix_for:
      relight: Run `doit clean:sync-submodules` and build again.

  - kind: patch-does-not-apply
    signs:
      - error:
          - 'patch failed: |patch does not apply|corrupt patch at|malformed patch|No valid patches in input'
          - "Hunk #\\d+ FAILED|out of \\d+ hunks? (?:FAILED|failed|ignored)|can't find file to patch"
          - 'Reversed \(or previously applied\)|Patch failed at|error: while searching for:'
          - 'patch fragment without header|Only garbage was found|does not exist in index|No file to patch'
          - 'sha1 information is lacking or useless'
      - error: '^error: \S+: (?:No such file or directory|already exists in)'
        near: '\bgit apply\b|Checking patch '
    cause: The patch was written for another version of the source, is already in it, or is damaged.
    fix: >-
      Check out the version that the patch was written for, or make its change by hand. Skip it if
      the source already has the change.
    fix_for:
      relight: >-
        Set `ref:` to the version that the patch was written for, or take it out of `patches:`. To
        port it, make the edit under artifacts/<variant>/src/ and run `doit refresh-patches`.
