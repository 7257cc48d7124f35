# How tools word an error, whatever its cause. Patterns are searched for in the error's own
# sentence, joined into one line with straight quotes. A wording added here serves every kind.
format: 1

# Who reported it. The first that fits counts.
reporters:
  assembler:
    - '(?:\.[sS]|\{standard input\}|\.[ch]\w*):\d+: (?:Fatal e|E)rror: |^(?:\S*[/-])?as: |^Error: unknown architectur|:\d+: ?no such instruction'
    - '<inline asm>|invalid instruction mnemonic'
  preprocessor: '#error |fatal error: (?:\S+: No such file|\S+ file not found)|cannot open source file'
  nvcc: '\(\d+\): (?:catastrophic )?error|\b(?:nvcc|ptxas|nvlink)\b.{0,200}?\b(?:fatal|error) ?:'
  compiler: ':\d+: (?:fatal )?error: |^(?:\S*[/-])?(?:cc1\w*|[cg]\+\+|g?cc|clang(?:\+\+)?)(?:-[\d.]+)?: '
  loader:
    - '^(?:E )?(?:Import|OS)Error: .*(?:\.so|\.dylib)\b|\bdlopen\(|^dyld\b'
    - 'symbol lookup error|relocation error|error while loading shared libraries'
    - 'Symbol not found: .* Referenced from|\.so[\d.]*: (?:undefined symbol: |cannot (?:open shared|enable executable))'
  linker: '^(?:\S*[/-])?(?:ld|ld64|lld|mold)(?:\.\w+)?(?:-\d+)?: |undefined reference to|^Undefined symbols'

# What sort of error it is; several may fit. The groups `scope` and `name` say what it is about.
sorts:
  undeclared:
    # gcc
    - "'(?P<name>[\\w:]+)' (?:was not declared|has not been declared|undeclared|does not name a (?:template )?type)"
    - "'(?P<name>\\w+)' in (?:namespace |')(?:'|class |struct |enum class )(?P<scope>[\\w:]+)[^']*'(?: \\{aka [^}]*\\})? does not name"
    - "'(?P<name>\\w+)' (?:is not a member of|has not been declared in) '(?P<scope>[\\w:]+)"
    - "'(?:using \\w+ = )?(?:const )?(?:class |struct |union )?(?P<scope>[\\w:]+)[^']*'(?: \\{aka [^}]*\\})? has no member named '(?P<name>\\w+)'"
    - "there are no arguments to '(?P<name>\\w+)' that depend on a template parameter"
    - "use of enum '(?P<name>\\w+)' without previous declaration"
    - "expected '\\)' before '(?P<name>(?:PRI|SCN)\\w+)'"
    # clang
    - "(?:undeclared identifier|unknown type name|implicit declaration of function|undeclared (?:library )?function|implicitly declaring library function) '(?P<name>[\\w:]+)'"
    - "no (?:member|type|template|struct|class) named '(?P<name>\\w+)'(?: in (?:namespace )?'(?:const )?(?:struct )?(?P<scope>[^'<]+))?"
    # clang, of Objective-C
    - "no visible @interface for '(?P<scope>\\w+)[^']*' declares the selector '(?P<name>\\w+)"
    - "property '(?P<name>\\w+)' (?:not found on object of type|cannot be found in forward class object) '(?:\\w+ )*(?:id<)?(?P<scope>\\w+)"
    - "(?:no known (?:class|instance) method for selector|(?:class|instance) method) '[-+]?(?P<name>\\w[\\w:]*)'(?: not found|$|;| )"
    - "(?:cannot find (?:protocol|interface) declaration for|no type or protocol named|unknown receiver) '(?P<name>\\w+)'"
    # nvcc
    - 'identifier "(?P<name>[\w:]+)" is undefined'
    - '(?:namespace|class|struct|enum|union) "(?P<scope>[\w:]+)[^"]*" has no member (?:class )?"(?P<name>\w+)"'
    - 'the global scope has no "(?P<name>\w+)"'
    # MSVC, whose logs people bring too
    - "C(?:2065|3861): '(?P<name>\\w+)'"
    # These leave the name to the caret.
    - 'error: (?:expected a type\b(?! spec)|name followed by "::" must be)'
  incomplete-type:
    - "(?:incomplete (?:class )?(?:type|typedef)|incomplete definition of type|undefined (?:type|template)) ['\"](?:const )?(?:class |struct |enum )?(?P<name>[\\w:]+)"
    - "(?:aggregate|variable) '(?:const )?(?P<name>[\\w:]+)[^']*' has (?:initializer but )?incomplete type"
  missing-header:
    - "error: (?P<name>[^\\s:']+): No such file or directory"
    - "'(?P<name>[^']+)' file not found"
    - '(?:cannot|could not) open source file "(?P<name>[^"]+)"'
    - "Cannot open include file: '(?P<name>[^']+)'"
    - '(?:error|Fehler|fatale|ошибка|错误|エラー) ?[:：] ?(?P<name>[\w/.+-]+\.(?:h|hpp|cuh))(?: ?: |：)'  # In any language.
  # A use or a definition that fits no declaration.
  mismatch:
    - "no (?:match for call to|matching (?:member )?(?:function for call to|constructor for initialization of))(?: object of type)? '\\(?(?:const |typename )?(?P<name>[\\w:]+)"
    - 'no instance of (?:overloaded function|function template|constructor) "(?P<name>[\w:]+)'
    - "too (?:few|many) arguments (?:to function '[^'(]*?(?P<name>[\\w:]+)[(']|to function call|in function call)"
    - "(?:no declaration matches|prototype for) '[^'(]*?(?P<name>[\\w:]+)\\("
    - "out-of-line (?:definition|declaration) of '(?P<name>[^']+)' does not match any declaration in (?:namespace )?'(?P<scope>[\\w:]+)"
    - "member function declared in class|marked '(?:override|final)'.* (?:does not override|hides virtual)|only virtual member functions can be marked|should have been declared inside"
  conflict:
    - 'exception specification is incompatible(?: with that of previous function "(?P<name>\w+))?'
    - "declaration of '[^'(]*?(?P<name>\\w+)\\([^']*' has a different exception specifi"
    - "'(?P<name>\\w+)' is missing exception specification"
    - "(?:redefinition of|redeclaration of|conflicting (?:declaration(?: of(?: C function)?)?|types for)) '[^'(]*?(?P<name>[\\w:]+)[(']"
    - 'exception specification in declaration does not match|allowing all exceptions is incompatible|declaration is incompatible with'
    - 'has already been (?:declared|defined)|linkage specification is incompatible|multiple definition of .enum'
  # One sentence, the error's or a note's, holds the same type with `long` and with `long long`.
  long-against-long-long:
    - '(?:^|note: )(?=(?:(?!note: ).)*(?<!long )\blong(?: unsigned)?(?: int)? ?\*)(?=(?:(?!note: ).)*long long(?: unsigned)?(?: int)? ?\*)'
    - '(?:^|note: )(?=(?:(?!note: ).)*<(?:unsigned )?long(?: int)?[,>])(?=(?:(?!note: ).)*<(?:unsigned )?long long(?: int)?[,>])'
    - "(?:conflicting types|reference (?:to|of) type|redefinition with different types|'long(?: int)? ?&)(?=(?:(?!note: ).)*'(?:const )?(?:unsigned )?long long(?: int)? ?&?')(?=(?:(?!note: ).)*'(?:const )?(?:unsigned )?long(?: int)? ?&?')"
    - "<long>' to '[^']*<int64_t>[^']*'(?! \\(aka)|<int64_t>' to '[^']*<long>[^']*'(?! \\(aka)"
  promoted-warning:
    - 'error: .*\[-W(?:error=|error,-W|(?!error))(?P<warning>[\w+#-]+)'
    - 'error: .*\[-Werror\]|error #\d+-D:|[Ww]arnings?(?: being)? treated as errors?|treating warnings as errors|fatal warning\(s\) induced error'
  unavailable:
    - "'(?P<name>[^']+)' is (?:unavailable: introduced in|only available on) mac ?OS"
    - 'aligned (?:de)?allocation function .* is only available on macOS'
  option-for-another-language:
    - "invalid argument '(?P<name>[^']+)' not allowed with '(?:C|Objective-C|C/ObjC)'"
    - "option ['\"](?P<name>[^'\"]+)['\"] is valid for \\S*C\\+\\+\\S* but not for (?:C|ObjC)(?![\\w+])"
    - "argument '(?P<name>[^']+)' is not valid for C(?![\\w+])"
  unknown-option:
    - "(?:unrecognized (?:command.line )?option|unknown argument:?|Unknown option) '(?P<name>[^']+)'"
    - "invalid value '[^']+' in '(?P<name>[^']+)'|Value '[^']+' is not defined for option '"
  unknown-architecture:
    - "(?:Unsupported gpu architecture|Unknown arch name|[Uu]nsupported CUDA gpu architecture:?) '?(?P<name>(?:sm|compute)_\\d\\w+)"
    - "Value '(?P<name>(?:sm|compute)_\\w+)' is not defined for option"
    - 'SM version specified by .target is higher'
  unknown-instruction:
    - "(?:no such instruction:|unsupported instruction|unknown mnemonic|invalid instruction mnemonic|bad instruction) '(?:\\{\\w+\\} )?(?P<name>\\w+)"
    - "(?:operand (?:type|size) mismatch|number of operands mismatch|invalid instruction suffix|suffix or operands invalid|unsupported masking) for '(?P<name>\\w+)'"
    - "(?:bad register name|unknown pseudo-op:|unknown architectural extension|unknown architecture|unknown \\.loc sub-directive) '(?P<name>[%.]?[\\w.+-]+)"
    - "'(?P<name>\\w+)' is not supported on '"
    - "invalid character '\\{' in mnemonic|junk '\\{[^']*' after|file number less than one"
  undefined-symbol:
    - "undefined reference to '(?:[\\w *&]+ )?(?P<name>[\\w:$]+)"
    - "[Uu]ndefined (?:hidden )?symbol: (?:(?:unsigned|long|int|bool|void|float|double|const|typeinfo|vtable|for)[*&]* )*(?P<name>[\\w:$]+)"
    - 'Undefined symbols(?: for architecture \w+)?: "?(?:[\w *&]+ )?(?P<name>[\w:$]+)'
    - "[Ss]ymbol not found(?::| in flat namespace) ['(]?(?P<name>[\\w$]+)"
    - 'symbol (?P<name>\w+),? version \S+ not defined'

# The sorts that a note may show as well.
shown_by_notes: [long-against-long-long]
