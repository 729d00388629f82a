# yaml-language-server: $schema=../../../schemas/patterns.json
# In these expressions, \x27 is a single quote.
version: 1

kinds:
  - id: rust-tests
    kind: test
    files: ["{test,tests,*_tests}.rs", "**/benches/**/*.rs"]
  - id: rust-code
    kind: code
    files: ["*.rs"]

languages:
  - id: rust
    files: ["*.rs"]
    comments: ["//.*", '/\*[\s\S]*?\*/']
    strings:
      - '\bb?r(?:##+"[\s\S]*?"##+|#"[\s\S]*?"#|"[^"]*")'
      - '"[^"\\]*(?:\\[\s\S][^"\\]*)*"'
      - '\x27(?:\\.|[^\x27\\\n])\x27'
    attributes: '^\s*#\[(?:.*\]|[^\]]*)\s*$'
    conditions: '\bcfg_attr\b|\bcfg\(\s*(?:[^afFn\s]|all|any\(\s*[^\s)]|f[^a]|not\((?:[^t]|t[^e]))'

tests:
  - id: rust
    files: []
    also_in: ["*.rs"]
    test: '#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck|wasm_bindgen_test)\b'
    suite: '^[ \t]*(?:pub(?:\(\w+\))? )?mod \w+ \{'
    name: '\b(?:fn|mod) (\$?\w+)'

markers:
  - id: rust-skips
    means: skip
    files: ["*.rs"]
    pattern: ['#\[ignore\b', '#\[cfg_attr\([^\]]*\bignore\b']
  - id: rust-conditions
    means: skip
    files: ["*.rs"]
    # Only one that stands on a test, or on a module of them.
    pattern:
      - '(#\[cfg\((?:[^t]|t[^e])[^\]]*\])\s*(?:#\[[^\]]*\]\s*){0,5}(?:#\[(?:\w+::)*test\b|mod \w*tests? \{)'
      - '#\[(?:\w+::)*test\]\s*(?:#\[[^\]]*\]\s*){0,5}(#\[cfg\([^\]]*\])'
  - id: rust-skipped-files
    means: skip_file
    files: ["*.rs"]
    pattern: '^#!\[cfg\([^\]]*\]'
    unless: 'cfg\(test\)'
  - id: rust-test-modules
    means: inclusion
    files: ["*.rs"]
    pattern: '^[ \t]*(?:#\[cfg\(test\)\] *)?(?:pub(?:\(\w+\))? )?mod ((?:\w+_)?tests?(?:_\w+)?);'
  - id: rust-modules-of-tests
    means: inclusion
    files: ["**/tests/**/*.rs"]
    pattern: '^(?:pub )?mod (\w+);'
    unless: "test|common|util|support|helper|macros"
  - id: rust-assertions
    means: assertion
    files: ["*.rs"]
    pattern: '\b\w*assert\w*!|#\[should_panic'
  - id: rust-idle-lines
    means: idle
    files: ["*.rs"]
    pattern: '^[ \t]*(?:(?:e?println|dbg)!|assert!\(true[,)])'
  - id: rust-guards
    means: condition
    files: ["*.rs"]
    pattern: '^[ \t]*(?:if |#\[should_panic)'
  - id: rust-exits
    means: exit
    files: ["*.rs"]
    pattern: '^[ \t]*(?:if .*\{ )?(?:return(?: Ok\(\(\)\))?|continue);(?: \})?[ \t]*$'
  - id: rust-suppressions
    means: suppression
    files: ["*.rs"]
    pattern: '#!?\[(?:cfg_attr\(.*)?(?:allow|expect|coverage)\([^)]*|#\[rustfmt::skip'

settings:
  - id: cargo-manifest
    files: [Cargo.toml]
    only: '^(?:workspace\.)?lints\.|^(?:lib|bin|test)\.(?:test|doctest|harness)=|^test\.required-features=|autotests=|^workspace\.(?:exclude|default-members)='
    harmless: '\.(?:priority|check-cfg)='
    minimums: 'lints\.'
    levels: { allow: 0, warn: 1, deny: 2, forbid: 3 }
    excludes: '^workspace\.exclude='
    lax: ["=(?:allow|false)$", "required-features="]
    selects: "default-members="
    strict: 'lints\.workspace=true'
    others: note
  - id: cargo-config
    files: ["**/.cargo/config{,.toml}"]
    formats: { "*": toml }
    only: '\.runner=|flags=(?:-A|--allow|--cap-lints|-D|--deny)|^alias\.(?:clippy|fmt|nextest)='
    strict: "flags=(?:-D|--deny)"
    lax: '\.runner=|flags=(?:-A|--allow|--cap-lints)|^alias\.'
  - id: rust-tools
    files: ["{.,}{clippy,rustfmt,tarpaulin}.toml", "**/.config/nextest.toml"]
    minimums: "fail-under="
    excludes: "(?:ignore|exclude-files)="
    lax: ["default-filter=|retries[.=]|threshold=", '(?:disable_all_formatting|allow-[\w-]+)=true']
    strict: "^disallowed-"
    others: note

commands:
  - id: cargo
    checks: '\b(?:clippy|nextest|miri|fmt)\b'
    idle: '^(?:rustup|cargo (?:b?install|update|fetch))\b[^|;&]*$'
    neutral: '\s(?:\+[\w.-]+|--locked|--no-fail-fast)\b'
    strict: '\B(?:--workspace|--all|--all-targets|--all-features|(?:-- )?-D ?warnings)(?:\s|$)'
