# How trouble looks in a log, whatever its cause. The numbered files and general.yaml hold the causes.
# Patterns are Python regular expressions. Except for symptoms, facts, builders and traceback, they
# match from the start of a line that has lost its colour codes, CI prefix and indentation.
format: 1

# A line is examined only if it holds one of these, in any case; so every pattern below needs one.
words: [
  "error", "fatal", "fail", "not ", "no ", "unable", "undefined", "denied", "exception", "exit",
  "killed", "abort", "illegal", "segmentation", "signal", "terminat", "xc_bad", "out of memory",
  "exhausted", "exceeded", "relocation", "multiple def", "to patch", "reversed", "ld: ", "ssh: ",
  "curl: ", "***", "$ ", "-- ", "cmtc_", "retry", "success", "finished proc", "/record'",
  "use_cuda", "922337203685477", "fehler", "erreur", "ошибка", "错误", "エラー",
  "sigill", "opcode", "returncode", "return code", "maschinenbefehl", "non permise", "ilegal",
  "инструкция", "非法指令", "as: ", "cache to be", "cannot ", "cmakecache", "traceback",
  "too old", "mismatches", "report",
]

# Says nothing about how the run went. Most lines of a long log are these, so they are dropped first.
noise:
  - '\[ *\d+(?:%|/\d+)\] |(?:copying|creating|byte-compiling|inflating:) '
  - '\d* *\| '  # Source that a compiler quotes.
  - '[^\s:]+:\d+:\d+: (?:warning|note): '

# Never an error, whatever else it says.
harmless:
  - '-- (?!Configuring incomplete|.*CUDA)'
  - 'adding '
  - &warning '(?:(?:[^:]|:\d)*: )?(?:warning|Warnung|警告)\b|Warning\b|WARNING\b'
  - '(?:(?:[^:]|:\d)*: )?(?:note|NOTE|remark|hint|Anmerkung)\b'
  - 'relight: (?!error)'
  - 'fatal: (?:[Nn]ot a git repository|No names found|no tag exactly matches|No tags can describe)'
  - 'ERROR: pip.s (?:legacy )?dependency resolver'
  - 'g?make(?:\[\d+\])?: .*\(ignored\)$'
  - '\S*ranlib: .*has no symbols'
  - 'ERROR: ld\.so: object .*: ignored'

# Not part of the error above it.
warning: *warning

# CMake is still configuring, so it has survived what came before.
status: '-- (?!Configuring incomplete)'

# One of CMake's trial builds, whose errors are expected; and the lines that show that it is over.
trial: 'cmTC_[0-9a-f]+'
after_trial: '-- |CMake (?:Error|Warning)|\$ '

# The start of a command, in relight's logs and in copies of a terminal.
command: '\$ \S'

# ninja says this before the step's output.
failed_step: 'FAILED: '

# Reports that something else has failed; shown only when that cannot be found.
outcomes:
  - 'ninja: build stopped'
  - 'g?make(?:\[\d+\])?: \*\*\* (?:\[.*\] (?:Error|Fehler|Erreur|Ошибка|错误|エラー) ?(?!13[27]\b)\d+|Waiting|Deleting)'
  - '(?:\S*collect2|\S*clang\S*|\S*c\+\+|cc): error: (?:ld returned|linker command failed with exit)'
  - '(?:subprocess\.)?CalledProcessError: (?!.*SIGKILL|.*SIGILL)'
  - 'RuntimeError: Error (?:compiling objects for|building) extension'
  - 'error: (?:subprocess-exited-with-error|metadata-generation-failed|legacy-install-failure)'
  - '(?:\S*CompileError|error): [Cc]ommand .* failed with exit (?:status|code)'
  - '(?:ERROR:|error:|×) (?:Failed building|Failed to (?:build|download|prepare)|Could not build wheels|Command errored out)'
  - '× .* did not run successfully'
  - '(?:Error: )?Process completed with exit code (?!0|137|132)'
  - '(?:Failed to run .(?:bash )?tools/build_pytorch_libs|ERROR Backend subprocess exited)'
  - '-- Configuring incomplete|CMake Generate step failed'
  - '\S+:\d+: recipe for target .* failed'
  - '(?:\*\*\* CMake \w+ failed|--- Submodule init\w+ failed)'
  - '[1-9]\d* errors? (?:generated|detected in the compilation)'
  - 'CMake Error at \S+\.o(?:bj)?(?:\.\w+)?\.cmake:'  # FindCUDA's wrapper around nvcc.

# The outcomes after which no step is still running.
last_words: 'ninja: build stopped|g?make: \*\*\* \[|(?:subprocess\.)?CalledProcessError|-- Configuring incomplete|CMake Generate step failed'

# The first group that matches counts. A build often survives an error of `fetch` or `tool`.
errors:
  fetch:
    - '(?:error|fatal): (?:RPC failed|[Uu]nable to (?:access|connect|look up)|[Tt]he remote end|early EOF|\d+ bytes of body)'
    - '(?:error|fatal): (?:(?:fetch|index)-pack|clone of|repository |remote error|Authentication|read error|expected )'
    - '(?:error|fatal): (?:[Cc]ould not (?:read (?:from remote|Username|Password)|fetch)|couldn.t find remote)'
    - '(?:error|fatal): (?:Server does not allow|Fetched in submodule|git upload-pack|dumb http|unexpected disc)'
    - '(?:error|fatal): .* does not appear to be a git repository'
    - '(?:remote: |ERROR: )Repository not found'
    - '(?:Clone of .* failed|Failed to (?:clone|recurse into)|Unable to (?:checkout|fetch in))'
    - '(?:ssh: (?:Could not resolve|connect to host)|curl: \(\d+\))'
    - 'ERROR: (?:Could not find a version|No matching distribution|Could not install .*(?:Connection|HTTP))'
    - '[\w.]*(?:URL|HTTP|Connection|ReadTimeout|Protocol|SSL)Error\b'
  build:
    - '[^"]*?(?::\d+|\(\d+\)|\.\w+|[- ]line>?) ?: (?:fatal |catastrophic |internal compiler |schwerwiegender )?(?:[Ee]rror|Fatal error|Internal Compiler Error[^:]*|Fehler|erreur|ошибка|错误|致命错误|エラー)(?: fatale| #?[A-Z]*\d+(?:-D)?)? ?[:：]'
    - '(?:\S*[/-])?(?:c\+\+|g\+\+|gcc|cc|cc1\w*|clang|clang\+\+|lto1|as|ar|ranlib|libtool|ninja|xcrun|metal)(?:-[\d.]+)?: (?:fatal error|fatal|error|internal compiler error|out of memory)'
    - '(?:nvcc|ptxas|nvlink|fatbinary)\b.{0,200}?\b(?:fatal|error) *:'
    - '(?:\S*[/-])?(?:ld|ld64|lld|mold|collect2)(?:\.\w+)?(?:-\d+)?: (?!warning|.*: in function|.*: warning|skipping)'
    - '[^"]*: (?:undefined reference to|multiple definition of|relocation truncated to fit|additional relocation overflows)'
    - '\S+\.o\)?:\S*function .*: error: '  # gold
    - '(?:Undefined symbols for arch|fatal error: |LLVM ERROR: |virtual memory exhausted|Catastrophic error)'
    - 'g?make(?:\[\d+\])?: \*\*\* '
    - '#error |(?:LINK : fatal )?error (?:C|LNK)\d+: '
    - '\{standard input\}:\d+: Error|[^"]*:\d+:no such instruction|(?:\S*[/-])?as: unrecognized option'
    - 'cc1\w*: (?:all |some )?warnings being treated as errors'
  configure:
    - 'CMake Error\b'
  tool:
    - '(?:[\w./+-]+: )?(?:error|Error|ERROR|fatal|FATAL)(?: #\d+)?: '
    - '(?:E +)?[\w.]*(?:Error|Exception|NotFound|Mismatch|Unavailable)(?:: |:?$)'
    - '× No solution found|PLEASE submit a bug report|Preprocessed source stored into'
    - 'Could not find any of .* in '
    - 'Could not find .*(?:/third_party/|/CMakeLists\.txt$)|Did you run .git submodule update'
    - '(?:Missing build dependency|Python .* (?:is|are) no longer supported|You are using Python .* is required)'
    - '(?:Hunk #\d+ FAILED|\d+ out of \d+ hunks? (?:FAILED|failed|ignored)|patch: \*\*\*\* |can.t find file to patch|No file to patch|Reversed \(or previously)'
    - '[^"]*(?:No space left on device|Dis[ck] quota exceeded|Cannot allocate memory)'
    - '(?:\S+: (?:line )?\d+: +(?:\d+ +)?|zsh: |\[\d+\]\+? +(?:\d+ +)?)?(?i:Killed|Illegal (?:hardware )?instruction|Segmentation fault|Abort trap|Aborted|Bus error)(?:$|: \d| \(core|  )'
    - '[^"]*(?:Ungültiger Maschinenbefehl|Instruction non permise|Instrucción ilegal|Недопустимая инструкция|非法指令)'
    - '.*(?:(?i:died|killed|terminated|exited|crashed|failed|caught|received|got|stopped)\b.{0,40}(?:\bSIGILL\b|[Ss]ignal:? 4\b|[Ii]llegal instruction)|[Ss]ignal:? 4 \((?:SIGILL|ILL|Illegal))'
    - '.*\b(?i:exit(?:ed)?(?: with)?(?: exit)?[ _]?(?:code|status)?|return ?code)[ :=(]+(?:132|-4)\b(?![./])'
    - 'SIGILL\b|Termination Reason: .*Illegal instruction|.*(?:[Ss]ignal:? (?:SIGILL|Illegal instruction)|\*Exception: Illegal)|.*\btraps?: .*invalid opcode|.*\btrap invalid opcode'
    - '\S+\.so[\d.]*: (?:cannot enable executable stack|undefined symbol: )'
    - '(?:Fatal Python error|(?:Program|Thread .*) (?:received|terminated with) signal|Exception Type: +EXC_|.*stop reason = EXC_)'
    - '(?:\[[ \d.]+\] )?(?:Out of memory|Memory cgroup out of memory): Kill'
    - '(?:Error: )?Process (?:completed|finished) with exit code (?:137|132)'
    - '\S+: (?:symbol lookup error|error while loading shared libraries|\S+: version .* not found)'
    - '(?:dyld(?:\[\d+\])?: |terminate called |libc\+\+abi(?:\.dylib)?: terminat)'
    - '\S+: (?:(?:line )?\d+: )?\S+: (?:command not found|not found|Permission denied)$'
    - '\S*python[\d.]*: (?:No module named|can.t open file)'
    - '(?:A module that was compiled using NumPy|.*Warning: Failed to initialize NumPy: (?:_ARRAY_API|module compiled))'
    - '.*failed assertion `'
    - '(?i:Intel (?:one)?MKL (?:FATAL )?ERROR: )|THCudaCheck FAIL|traps: .* trap '
    - '\S+\.whl is not a supported wheel'

# The start of a Python traceback, and the line that ends one.
traceback: 'Traceback \(most recent call last\)'
exception: '(?:E +)?(?:\w+\.)*[A-Z]\w*[a-z]\w*(?::(?: |$)|$)|(?:\w+\.)+\w+: '

# Proof that the build got past the earlier errors of some groups.
recoveries:
  - line:
      - '\$ .*\bgit\b.* (?:fetch|clone|submodule update)\b'
      - 'Failed to clone .* Retry scheduled'
      - '(?:[Ww]arning: |WARNING: |relight: ).*\b[Rr]etrying\b'
      - '(?:Retrying|Successfully (?:installed|downloaded))\b'
    forgives: [fetch]
  - line:
      - '-- (?:Configuring|Generating) done'
      - '-- Install configuration:'
      - 'Successfully (?:built|installed) (?:.* )?\w*torch'
      - 'Finished processing dependencies for'
      - 'adding .*\.dist-info/RECORD'
    forgives: [fetch, tool, configure, build]

# Lines that are not errors, but count as a failure if a known one explains them.
symptoms:
  - 'CUDA cannot be found|Not compiling with CUDA|Could NOT find CUDA\b|USE_CUDA +: (?:OFF|0)'
  - 'is not compatible with the current PyTorch installation|PyTorch no longer supports this GPU'
  - '-9223372036854775808'
  - 'Unable to find installation candidates for torch|Could not load libtorchcodec'
  - 'Failed to load image Python extension|\.so[\d.]*: undefined symbol: '
  - 'NVIDIA driver on your system is too old|detected CUDA version .* mismatches'
  - 'variables that require your cache to be deleted|CMakeCache\.txt.* is different|[Dd]oes not match the \w+ used previously'

# The last match of each counts as near to every error.
facts:
  # The first line of relight's logs.
  - &stage '^(?:preflight|toolchain|prepare-env|fetch-source|sync-submodules|apply-patches|configure-cmake|smoke|compile|bdist_wheel|build-\w+|hand-over|verify) of \S+$'
  - 'USE_CUDA=\w+'
  - 'CUDA cannot be found'
  - 'Found CUDA\w*: .*'
  - 'CUDA compiler identification is .*'

# What a compiler says between its command line and the error.
lead_in: '(?:In |from |inlined from |Traceback|File "|\S+: (?:In|in|At) |\S+:\d+:\d+: +required|.*: in function)'

# The start of another step.
progress: '\[ *\d+(?:%|/\d+)[^\]]*\] '

# Who was building, from the lines near the error. The first match counts.
builders:
  relight: [*stage, '/relight/launcher\b|^relight: ']
  extension:
    - '-DTORCH_EXTENSION_NAME|-packages/torch/(?:include|share/cmake|utils/cpp_extension)|libtorch/(?:include|share)'
    - "Error (?:compiling objects for|building) extension|building '(?!(?:func)?torch\\.)[\\w.]+' extension"
  pytorch: 'Building wheel torch-|caffe2/CMakeFiles|aten/src/ATen/|\bc10/(?:core|util|cuda)/\w+\.cpp|cmake/Dependencies\.cmake|/pytorch/third_party/'
