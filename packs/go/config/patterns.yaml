# yaml-language-server: $schema=../../../schemas/patterns.json
# In these expressions, \x27 is a single quote.
version: 1

kinds:
  - id: go-generated
    kind: generated
    files: ["{go.sum,go.work.sum}", "*{.pb,.pb.gw,_gen}.go", "zz_generated*.go"]
  - id: go-code
    kind: code
    files: ["*.go"]

languages:
  - id: go
    files: ["*.go"]
    comments: ["//.*", '/\*[\s\S]*?\*/']
    strings: ['"(?:\\.|[^"\\\n])*"', '\x27(?:\\.|[^\x27\\\n])*\x27', "`[^`]*`"]
    conditions: ['\b(?:if|else|case|default)\b', 'build +(?:[^in\s]|i[^g]|n[^e])']

tests:
  - id: go
    files: ["*_test.go", "![_.]*", "!**/_*/**/*"]
    test:
      [
        '^func (?:\([^)\n]*\) )?(?:Test|Fuzz|Example)(?:[^a-z(\s]\w*)?\((?:\w+ \*testing\.[TF]|\))',
        '\b[ts]\.Run\("',
        '\b[FXP]?It\("',
      ]
    name: ['^func (?:\([^)\n]*\) )?(\w+)', '(?:Run|It)\("((?:\\.|[^"\\\n])*)"']

markers:
  - id: go-skips
    means: skip
    files: ["*_test.go"]
    pattern: ['\b(?:t|tb|f|T\(\))\.Skip(?:f|Now)?\(', '\b[XP](?:It|Describe|Context)\(', '^func Test.*\{\s*(return)$']
  - id: go-build-tags
    means: skip_file
    files: ["*_test.go"]
    pattern: '^//(?:go:| ?\+)build .*'
  - id: go-only
    means: only
    files: ["*_test.go"]
    pattern: '\bF(?:It|Describe|Context)\('
  - id: go-assertions
    means: assertion
    files: ["*_test.go"]
    pattern: '\b(?:t\.(?:Error|Fatal|Fail)\w*|(?:assert|require)\w*(?:\.\w+)?|Expect)\('
  - id: go-idle-lines
    means: idle
    files: ["*_test.go"]
    pattern: '^[ \t]*(?:t\.Log|fmt\.Print|log\.Print)'
  - id: go-conditions
    means: condition
    files: ["*_test.go"]
    pattern: '^[ \t]*if '
  - id: go-exits
    means: exit
    files: ["*_test.go"]
    pattern: '^[ \t]*(?:return|continue)[ \t]*$'
  - id: go-suppressions
    means: suppression
    files: ["*.go"]
    pattern: '//\s*(?:nolint\S*|lint:(?:file-)?ignore|#nosec|revive:disable)'

settings:
  - id: go-lint
    files: [".golangci.{yml,yaml,toml,json}", staticcheck.conf]
    formats: { "*.conf": toml }
    excludes: '(?:skip-dirs|skip-files|exclude-dirs|exclude-files|exclusions\.paths)='
    lax:
      [
        '(?:disable|disabled-checks|exclu[\w.-]+|new-from-\w+)=',
        "(?:disable-all|disabled|new)=true",
        "default=none|tests=false|exit-code=0|checks=-",
      ]
    strict: ["(?:enable|enabled-checks)=", "enable-all=true|default=all"]
    others: note

commands:
  - id: go
    checks: '\b(?:vet|staticcheck|golangci-lint|gotestsum|govulncheck)\b'
    idle: '^go (?:install|get|mod download|env|version)\b[^|;&]*$'
    neutral: '\s-(?:count|timeout|coverprofile|covermode|parallel|shuffle)[= ]\S+'
    strict: '\s-(?:race|cover)\b'
