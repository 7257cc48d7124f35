# Who owns a file or a name. In each table the first match counts.
format: 1

# Searched for in the path. Any other file is the project's, or of another tree.
files:
  compiler: '/include/c\+\+/|/lib(?:64)?/gcc/|/lib/clang/'
  sdk: '\.sdk/|/System/Library/Frameworks/|\.framework/Headers/'
  toolkit: '(?:^|/)crt/\w+\.h|/(?:cuda|CUDA)(?:-[\d.]+)?/(?:bin/\.\./+)?(?:include|targets)/|/targets/\w+-linux/include/|/nvidia-cuda-toolkit/'
  libc: '/include/(?:[\w-]+-linux-gnu/)?(?:bits|sys|gnu)/|(?:/usr|glibc[^/]*)/include/(?:math|std\w+|strings?|unistd|features|wchar|time|signal|pthread)\.h$|^bits/'

# Matched from the start of the name with its scope, or of a missing header's.
names:
  # Every version has these, so the file lacks an include or a library.
  any-version:
    - 'cuda(?:Error(?:_t)?|Success|(?:Stream|Event)_t|Malloc|Free|Mem(?:cpy|set)(?:Async)?|[GS]etDevice(?:Count)?|Get(?:LastError|ErrorString)|DeviceProp|(?:Device|Stream)Synchronize|LaunchKernel)$'
    - '(?:cu(?:blas|dnn|sparse)(?:Handle_t|Status_t|Create\w{0,3})|cublas[SDCZ]\w+_v2|cuInit|CU(?:result|stream|device|context))$'
    - '(?:NS(?:String|Array|Object|Number|Error|Log|U?Integer)|MTL(?:Device|Buffer|CreateSystemDefaultDevice)|Metal/Metal\.h|Accelerate/Accelerate\.h)$'
  torch:
    - '(?:at|c10|torch|caffe2)(?:::|$)|THP?[A-Z]|TH/|AT_CHECK$'
    - '(?:CUDA|CUDNN|CUBLAS|CUSPARSE|CUSOLVER|CUFFT|NCCL|NVML)_\w*(?:CHECK|ENFORCE|ASSERT)'
  sdk:
    - 'MPS(?:DataType|Graph(?!Cache)|NDArray|Matrix|Vector|Image|CNN|NN|RNN|Kernel|CommandBuffer|Shape|Aliasing)'
    - 'MTL\d?[A-Z]|NS[A-Z]+[a-z]|k(?:IO|CF|CV|MTL)[A-Z]|CF[A-Z][a-z]|BNNS|vDSP_|os_(?:signpost|log|unfair)|OS_(?:SIGNPOST|LOG)_'
    - '__MAC_\d|MAC_OS_(?:X_)?VERSION_\d|CPUFAMILY_|CPU_SUBTYPE_'
    - '(?:Metal\w*|Accelerate|CoreML|MLCompute|os)/'
  cudnn: '_?cudnn(?:[A-Z]|::)|CUDNN_|cudnn_(?:version|backend|graph|ops\w*|cnn\w*|adv\w*)\.h'
  nccl: 'p?nccl[A-Z]|NCCL_'
  toolkit:
    - '(?:cuda|cu|cublas|cusparse|cusolver|cufft|curand|cupti|nvml|nvrtc|nvjpeg|_*nvJitLink)[A-Z]|_(?:cuda|cublas|cusparse|cusolver|cufft|curand|nvrtc)[A-Z]|CU[a-z]{3}|CUpti_|__nv_|nv_bfloat16|PFN_cu'
    - '(?:CU|CUBLAS|CUBLASLT|CUSPARSE|CUSOLVER|CUFFT|CURAND|CUPTI|NVML|NVRTC)_[A-Z]|CUDA_(?:ERROR|[RC])_'
    - '(?:at_cuda_detail::)?(?:cub|thrust|cooperative_groups|cuda::std)::'
    - 'cuda_(?:bf16|fp[468]|pipeline|awbarrier)\.h|cub/|cuda/(?:std|atomic|barrier|pipeline|functional)|cooperative_groups/'
  submodule:
    - '(?:fbgemm|gloo|tensorpipe|ideep|dnnl|libkineto|onnx|onnx_torch|asmjit|cudnn_frontend|cutlass)(?:::|$)'
    - '(?:fbgemm|gloo|tensorpipe|ideep|asmjit)/|(?:xnn|cpuinfo|pthreadpool|nnp|(?i:mkldnn|dnnl|xnn))_'
  ffmpeg: '(?:AV|FF|av|avcodec|avformat|swr)_|AV[A-Z][a-z]'
  python: '_Py(?!Array)|(?:PyThreadState|_ts|Py(?:Code|Frame|Long)Object|_longobject|_frame)(?:::|$)|longintrepr\.h'
  openmp: '_*(?:kmpc_|GOMP_|omp_(?:get|set|in)_)|omp\.h$'

# The names of each standard header. Those of `c` count with or without `std::`, and a C file is
# told the header's C name. Words that could as well be a variable count only with `std::`.
c:
  cassert: assert
  cctype: is(alnum|alpha|blank|cntrl|digit|graph|lower|print|punct|space|upper|xdigit) to(lower|upper)
  cerrno: errno E(INVAL|NOMEM|NOENT|INTR|AGAIN|RANGE|DOM|EXIST|ACCES|PERM|BUSY|IO|PIPE|NOSYS|TIMEDOUT|WOULDBLOCK)
  cfenv: fe(get|set)(round|env) fe(clear|test|raise)except FE_(TONEAREST|UPWARD|DOWNWARD|TOWARDZERO|ALL_EXCEPT)
  cfloat: (FLT|DBL|LDBL)_(MAX|MIN|TRUE_MIN|EPSILON|DIG|MANT_DIG|(MAX|MIN)(_10)?_EXP) FLT_RADIX
  cinttypes: (PRI|SCN)[diouxX](\d+|PTR|MAX) strto[iu]max
  climits: (S?CHAR|SHRT|INT|L?LONG)_(MAX|MIN) U(CHAR|SHRT|INT|L?LONG)_MAX CHAR_BIT PATH_MAX
  clocale: setlocale LC_(ALL|NUMERIC|CTYPE)
  cmath: >-
    (sqrt|cbrt|pow|exp2?|expm1|log(2|10|1p)|fabs|floor|ceil|trunc|l*round|l*rint|nearbyint|fmod|fma|fmax|fmin)f?
    (a?(sin|cos|tan)h?|atan2|erfc?|[lt]gamma|hypot|ldexp|frexp|modf|copysign|nextafter)f? logf
    is(nan|inf|finite|normal) signbit fpclassify INFINITY NAN HUGE_VALF? M_(PI(_[24])?|[12]_PI|E|LN2|LN10|LOG2E|SQRT2|SQRT1_2|2_SQRTPI)
  csetjmp: setjmp longjmp jmp_buf
  csignal: sig_atomic_t sigaction SIG(INT|TERM|ABRT|SEGV|KILL|HUP|FPE|BUS|_DFL|_IGN)
  cstdarg: va_(list|start|end|arg|copy)
  cstddef: size_t ptrdiff_t max_align_t offsetof NULL
  cstdint: u?int(_least|_fast)?(8|16|32|64)_t u?int(ptr|max)_t U?INT(8|16|32|64|PTR|MAX)_(MAX|MIN|C) SIZE_MAX PTRDIFF_(MAX|MIN)
  cstdio: v?(f|s|sn)?printf [fs]?scanf f(open|close|read|write|flush|seek|tell|gets|puts|putc|getc|eof) puts putchar perror FILE EOF std(in|out|err)
  cstdlib: (m|c|re)alloc free abort exit atexit [gs]etenv ato(i|l|ll|f) strto(u?ll?|d|f) qsort bsearch s?rand ll?abs posix_memalign aligned_alloc EXIT_(SUCCESS|FAILURE) RAND_MAX
  cstring: mem(cpy|move|set|cmp|chr) str(n?(len|cmp|cpy|cat|dup)|r?chr|str|tok|error|c?spn)
  ctime: time_t clock_t strftime mktime difftime (local|gm)time(_r)? clock_gettime nanosleep CLOCKS_PER_SEC
  cwchar: wcs(len|cmp|cpy) mbstate_t wint_t
  unistd.h: getpid getcwd gethostname usleep sysconf isatty readlink ftruncate ssize_t STD(IN|OUT|ERR)_FILENO
cxx:
  algorithm: >-
    min max minmax clamp (min|max|minmax)_element (stable_|partial_)?sort nth_element is_sorted find(_if(_not)?|_first_of|_end)?
    (all|any|none)_of for_each count(_if)? copy(_if|_n|_backward)? fill(_n)? transform generate(_n)? remove_(if|copy(_if)?) replace(_if)?
    reverse(_copy)? rotate shuffle unique equal mismatch search (lower|upper)_bound equal_range binary_search (stable_)?partition merge
    set_(union|intersection|(symmetric_)?difference) includes (make|push|pop|sort)_heap lexicographical_compare (next|prev|is)_permutation swap_ranges
  any: any any_cast bad_any_cast
  array: array
  atomic: atomic(_\w+)? memory_order\w*
  bit: bit_(cast|ceil|floor|width) popcount count[lr]_(zero|one) endian
  bitset: bitset
  charconv: (to|from)_chars
  chrono: chrono(::((system|steady|high_resolution)_clock|duration(_cast)?|time_point|(nano|micro|milli)?seconds|minutes|hours))?
  cmath: log abs
  complex: complex conj polar
  condition_variable: condition_variable(_any)? cv_status
  csignal: signal raise
  cstddef: byte nullptr_t
  cstdlib: system div
  ctime: time clock tm
  deque: deque
  exception: exception(_ptr)? (current|rethrow)_exception make_exception_ptr (set_)?terminate uncaught_exceptions? throw_with_nested
  filesystem: filesystem
  forward_list: forward_list
  fstream: '[io]?fstream filebuf'
  functional: function bind c?ref reference_wrapper hash invoke mem_fn placeholders plus minus multiplies divides (less|greater)(_equal)? (not_)?equal_to
  future: (shared_)?future promise async packaged_task launch future_status
  initializer_list: initializer_list
  iomanip: set(w|precision|fill|base) put_time quoted
  ios: ios(_base)? hex dec fixed scientific boolalpha streamsize
  iostream: w?c(out|err|in|log)
  istream: istream iostream
  iterator: (back_|front_)?inserter [io]stream(buf)?_iterator distance advance next prev c?(begin|end) iterator_traits (make_)?(reverse|move)_iterator \w+_iterator_tag
  limits: numeric_limits
  list: list
  locale: locale
  map: (multi)?map
  memory: (unique|shared|weak)_ptr make_(unique|shared) enable_shared_from_this (static|dynamic|const)_pointer_cast allocator(_traits)? addressof align default_delete uninitialized_\w+
  mutex: (recursive_|timed_)?mutex lock_guard (unique|scoped|defer|adopt)_lock call_once once_flag
  new: bad_alloc nothrow(_t)? align_val_t launder
  numeric: accumulate iota inner_product partial_sum adjacent_difference (transform_)?reduce (in|ex)clusive_scan gcd lcm
  optional: optional nullopt(_t)? make_optional bad_optional_access
  ostream: ostream endl flush
  queue: (priority_)?queue
  random: mt19937(_64)? random_device default_random_engine minstd_rand0? seed_seq \w+_distribution
  ratio: ratio milli micro nano
  regex: regex(_\w+)? [sc]match sregex_\w+
  set: (multi)?set
  shared_mutex: shared_(timed_)?mutex shared_lock
  span: span
  sstream: '[io]?stringstream stringbuf'
  stack: stack
  stdexcept: (runtime|logic|domain|length|range|overflow|underflow)_error invalid_argument out_of_range
  string: w?string to_string sto(i|u?ll?|f|l?d) getline char_traits
  string_view: string_view
  system_error: system_error error_(code|category|condition) errc (system|generic)_category
  thread: thread this_thread(::(sleep_(for|until)|yield|get_id))?
  tuple: tuple(_cat|_size|_element)? make_tuple tie ignore forward_as_tuple apply
  type_traits: >-
    is_(same|integral|floating_point|arithmetic|(un)?signed|pointer|enum|class|const|void|base_of|convertible|standard_layout|trivially_\w+|\w*(constructible|assignable|reference)|invocable\w*)(_v)?
    (enable_if|conditional|decay|common_type|underlying_type|invoke_result|make_(un)?signed|(remove|add)_(const|cv|reference|pointer))(_t)?
    (true|false)_type (integral|bool)_constant void_t (con|dis)junction(_v)?
  typeindex: type_index
  typeinfo: type_info bad_cast
  unordered_map: unordered_(multi)?map
  unordered_set: unordered_(multi)?set
  utility: pair make_pair move forward swap exchange declval as_const in_place(_t)? (make_)?(index|integer)_sequence
  variant: variant visit monostate holds_alternative get_if bad_variant_access
  vector: vector

# What to write in place of the names that a newer CUDA toolkit or torch has removed.
replacements:
  'cuda::std::plus<>': cub::Sum
  'cuda::std::minus<>': cub::Difference
  'cuda::std::divides<>': cub::Division
  'cuda::maximum<>': cub::Max
  'cuda::minimum<>': cub::Min
  'cuda::std::equal_to<>': cub::Equality
  'cuda::std::not_equal_to<>': cub::Inequality
  'cuda::std::numeric_limits': cub::FpLimits
  'cuda::std::identity': thrust::identity
  'cuda::std::optional': thrust::(optional|nullopt)
  'cuda::std::swap': cub::Swap
  'cuda::ceil_div': cub::DivideAndRoundUp
  'cuda::ptx::get_sreg_laneid()': cub::LaneId
  '__syncthreads()': cub::CTA_SYNC
  '__syncwarp()': cub::WARP_SYNC
  'thrust::transform_iterator': cub::TransformInputIterator
  'thrust::counting_iterator': cub::CountingInputIterator
  'thrust::constant_iterator': cub::ConstantInputIterator
  'thrust::discard_iterator': cub::DiscardOutputIterator
  a plain struct that has no base class: thrust::(unary|binary)_function
  a call of cudaDeviceGetAttribute: >-
    cudaDeviceProp::(clockRate|memoryClockRate|computeMode|deviceOverlap|kernelExecTimeoutEnabled|cooperativeMultiDeviceLaunch|singleToDoublePrecisionPerfRatio|maxTexture1DLinear)
  cudaDeviceSynchronize: cudaThreadSynchronize
  the texture object API (cudaCreateTextureObject): cuda(Bind|Unbind)Texture\w*
  cuSPARSE's generic API (cusparseSpMM, cusparseSpMV): cusparse[SDCZ]csr(mm2?|mv|gemm2?)
  nothing, since cuFFT no longer returns it: CUFFT_(INCOMPLETE_PARAMETER_LIST|PARSE_ERROR|LICENSE_ERROR)
  TORCH_CHECK: AT_CHECK
  C10_CUDA_CHECK: THCudaCheck
  'at::ceil_div, from ATen/ceil_div.h': THCCeilDiv
  ATen's API, from ATen/cuda/CUDAContext.h: THC/THC(General|Tensor\w*|Numerics|Blas)?\.(h|cuh) TH/TH\w*\.h THCState\w* THCuda(Malloc|Free|Tensor\w*)

# The names in `std` that came with each standard.
since:
  14: make_unique exchange quoted shared_(lock|timed_mutex) (make_)?(index|integer)_sequence (enable_if|conditional|decay|common_type|remove_\w+)_t
  17: >-
    (make_)?optional nullopt(_t)? variant visit monostate holds_alternative get_if any(_cast)? string_view filesystem byte clamp gcd lcm apply
    invoke(_result(_t)?)? is_invocable\w* \w+_v void_t bool_constant (con|dis)junction scoped_lock shared_mutex as_const in_place(_t)? launder
    align_val_t aligned_alloc (to|from)_chars (transform_)?reduce (in|ex)clusive_scan uncaught_exceptions
  20: (strong|weak|partial)_ordering ranges source_location remove_cvref(_t)? type_identity(_t)? same_as numbers span bit_(cast|ceil|floor|width) popcount count[lr]_(zero|one) endian
