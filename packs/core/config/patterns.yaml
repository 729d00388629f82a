# yaml-language-server: $schema=../../../schemas/patterns.json
# What belongs to no one ecosystem. In these expressions, \x27 is a single quote.
version: 1

kinds:
  - id: generated
    kind: generated
    files:
      - "*.{lock,lockb,lockfile,snap,golden,map}"
      - "*.min.{js,mjs,css}"
      - "*{.generated,_generated,.gen}.*"
      - "*.{pb.cc,pb.h,g.dart,freezed.dart,g.cs,Designer.cs}"
      - "{packages.lock.json,Package.resolved,.terraform.lock.hcl,gradlew,gradlew.bat}"
      - "**/{vendor,vendored,_vendor,third_party,third-party,__generated__,__snapshots__}/**"
  - id: fixtures
    kind: fixture
    files: ["**/{fixtures,__fixtures__,testdata,test-data,test_data}/**"]
  - id: tests
    kind: test
    files:
      - "**/{test,tests,__tests__,__mocks__,spec,e2e}/**"
      - "*{.test,.spec,_test,_spec,_unittest}.*"
      - "*{Test,Tests}.{cs,php,swift,scala}"
      - "*.bats"
  - id: code
    kind: code
    files: ["*.{c,h,cc,cpp,cxx,hpp,m,mm,cs,fs,vb,rb,php,swift,scala,dart,ex,exs,erl,hs,ml,clj,lua,pl,pm,r,R,jl,zig}"]

languages:
  - id: slash-comments
    files: ["*.{c,h,cc,cpp,cxx,hpp,cs,php,swift,scala,dart,gradle,json5}", "Jenkinsfile*"]
    comments: ["//.*", '/\*[\s\S]*?\*/']
    strings: ['"(?:\\.|[^"\\\n])*"', '\x27(?:\\.|[^\x27\\\n])*\x27']
  - id: hash-comments
    files: ["*.{rb,pl,ex,exs,ps1}"]
    comments: "#.*"
    strings: ['"(?:\\.|[^"\\\n])*"', '\x27(?:\\.|[^\x27\\\n])*\x27']

tests:
  - id: whole-files
    files:
      - "*{_test,_spec,_unittest,.test}.{rb,c,cc,cpp,exs,dart,sh,lua}"
      - "*{Test,Tests}.{cs,php,swift,scala}"
      - "*.{bats,feature}"

markers:
  - id: snapshots
    means: snapshot
    files: ["*.{snap,golden,ambr}"]
    pattern: '\S'
  - id: suppressions
    means: suppression
    files: ["*", "!*.{md,mdx,rst,txt,adoc,json}"]
    pattern:
      - '(?://|#|/\*)\s*(?:NOSONAR|NOLINT\w*|nosemgrep|LCOV_EXCL_(?:LINE|START)|shellcheck disable\S*)'
      - '(?://|#|/\*)\s*(?:rubocop:(?:disable|todo)|swiftlint:disable|@?phpstan-ignore|phpcs:(?:ignore|disable))'
      - "#pragma warning disable"

settings:
  - id: git-ignore
    # Many linters leave out what git ignores, even where it is committed.
    files: [.gitignore, .ignore]
    formats: { "*": ignore }
    excludes: "."
    notes: false
  - id: coverage-services
    files: ["{.,}codecov.{yml,yaml}", sonar-project.properties]
    formats: { "*.properties": ini }
    minimums: "target="
    excludes: "(?:ignore|exclusions)="
    lax: ["informational=true", "(?:project|patch)=(?:off|false)", "threshold="]
    others: note
  - id: github-actions
    kind: ci
    files: [".{github,gitea,forgejo}/workflows/*.{yml,yaml}"]
    commands: "^(?:run|uses)$"
    # A workflow for tags, a schedule or a button keeps no change from merging.
    when: ["^on[=.](?:pull_request|merge_group|workflow_call)", '^on\.push(?:=$|\.(?:branches|paths))', "^on=push$"]
    harmless:
      ['^if=.*(?:always|cancelled)\(\)', 'paths-ignore=.*(?:\.md|\.rst|docs?/.*|LICENSE.*)$', 'matrix\.[^=]*=[^=]*\d']
    lax:
      - "^(?:if|working-directory)="
      - '^continue-on-error=(?:true|\$)'
      - '^on\.pull_request\w*\.(?:paths|branches)-ignore='
      - '^strategy\.matrix\.exclude\.'
      - '^run=(?:exit 0|set \+e)'
      - '^(?:env|with)\.\S*(?:skip|addopts|args|flags)\w*=.*(?:true|skip|ignore|deselect|exclude|disable|-k |-run|exit-code)'
    selects: '^on\.pull_request\w*\.(?:paths|types)='
    strict: ["^on=(?:pull_request|merge_group)$", '^strategy\.matrix\.(?:os|platform)=']
    others: note
  - id: github-composite-actions
    kind: ci
    files: [".github/actions/**/action.{yml,yaml}"]
    commands: "^(?:run|uses)$"
    lax: ["^if=", '^continue-on-error=(?:true|\$)', '^run=(?:exit 0|set \+e)']
    others: note
  - id: pipelines
    kind: ci
    files:
      - "{.gitlab-ci,.travis,.drone,.woodpecker,.cirrus,appveyor,.appveyor,bitbucket-pipelines,azure-pipelines*}.{yml,yaml}"
      - ".{circleci,buildkite,woodpecker,gitlab/ci,azure-pipelines}/**/*.{yml,yaml}"
    commands: '^(?:\w*script|run|commands?|bash|pwsh)$'
    lax:
      - '^(?:allow_failures?|continueOnError|soft_fail|skip|failure)(?:\.[^=]*=|=(?:true|ignore))'
      - "^(?:when|rules|only|except|if|condition|filters)[.=]"
      - "^enabled=false"
      - '=(?:exit 0|set \+e)'
    others: note
  - id: jenkins
    kind: ci
    files: ["Jenkinsfile*"]
    formats: { "*": lines }
    lax: ['\|\|\s*(?:true|:|exit 0)', '\b(?:catchError|warnError|returnStatus|when|skipTests)\b']
    strict: '\b(?:sh|bat)\b.*(?:test|lint|check|verify)'
    others: note
  - id: pre-commit
    files: [.pre-commit-config.yaml]
    commands: "^(?:id|entry)$"
    lax: ["^(?:exclude|exclude_types)=", "^stages=manual", "^args=--(?:ignore|exclude|skip|disable|exit-zero)"]
    selects: "^files="
    others: note

runners:
  - id: make
    programs: [make, gmake]
    files: [GNUmakefile, makefile, Makefile]
    format: make
  - id: just
    programs: [just]
    files: [justfile, Justfile, .justfile]
    format: make

commands:
  - id: shell
    checks:
      - '(?:^|[\s/:_-])(?:tests?|lint\w*|check|verify|validate|typecheck|coverage|e2e|spec|shellcheck|ctest|rspec)(?:$|[\s:_.@-])'
      - '(?:\s|\./)ci(?:$|[\s/:.])'
    idle:
      - '^(?:echo|printf|mkdir|ls|pwd|cat|touch)\b[^|;&>]*$'
      - '^(?:rm|rimraf|del|del-cli)(?: +-\w+)*(?: +(?:\./)?(?:dist|build|out|coverage|target|tmp|\.\w+)[\w/*.-]*)+$'
      - '^(?:sudo )?(?:apt|apt-get|apk|brew|choco|curl|wget|git (?:fetch|config|clone))\b[^|;&]*$'
      - '^[^|;&]*\s--version$'
      # Actions that prepare a job, or publish its results.
      - '^[\w.-]+/\S*(?:setup|install|cache|upload|download|codecov|coveralls|report|comment|label|dependabot|toolchain)\S*@'
    neutral:
      - '@[\w.^~-]+'
      - '\$\{\{.*?\}\}'
      - '\s(?:-v+|-q|--verbose|--quiet|--silent|--(?:no-)?colou?rs?(?:=\w+)?)(?:$|\b)'
      - '^(?:time|sudo|exec|xvfb-run)\s'
    lax:
      - '\|\||;|&$|^-'
      - '^(?:exit|return|cd|pushd|if|case|while|until|trap|export|unset|alias|exec|function|source|\.)(?:\s|$)'
      - '^set\s+\+|^[\w.:]+=|^\w+\s*\(\)|<<|>'
      - '^(?:rm|rimraf|mv|cp|sed|perl|find|git|truncate)\s'
      - '\s--\s'
    interpreters: '^(?:(?:ba|z|da)?sh|source|\.|ruby|perl|pwsh|-c|--config|--config-file|--rcfile)$'
    parses: "(?:^| )(?:(?:ba|z|da)?sh -n|(?:ruby|perl) -w?c) "
    products: '^(?:(?:src|lib|bin)/)?(?:cli|main|index|app|server)\.\w+$'
