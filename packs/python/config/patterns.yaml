# yaml-language-server: $schema=../../../schemas/patterns.json
# In these expressions, \x27 is a single quote.
version: 1

kinds:
  - id: python-generated
    kind: generated
    files: ["*_pb2{,_grpc}.{py,pyi}", "pylock{,.*}.toml", "*.ambr", "**/{.venv,site-packages}/**"]
  - id: python-tests
    kind: test
    files: ["{test_*,tests,conftest}.py"]
  - id: python-code
    kind: code
    files: ["*.{py,pyx}", "!{setup,noxfile}.py"]

languages:
  - id: python
    files: ["*.py"]
    comments: "#.*"
    strings:
      - '"""[^"\\]*(?:(?:\\[\s\S]|""?[^"\\]|""?\\[\s\S])[^"\\]*)*"""'
      - '\x27{3}[\s\S]*?\x27{3}'
      - '"(?:\\.|[^"\\\n])*"'
      - '\x27(?:\\.|[^\x27\\\n])*\x27'
    attributes: '^\s*@'
    conditions:
      # Other classes may inherit the tests of one that is not collected.
      - "^class "
      - '\b(?:if|elif|else|except|importorskip|param|marks)\b'
      - '\b(?:skip[iI]f|xfail)\(\s*(?:[^\sTr1)]|T[^r]|r[^eau])'
      - '\bskipUnless\(\s*(?:[^\sF0]|F[^a])'

tests:
  - id: python
    files: ["{test_*,*_test,tests}.py"]
    test: '^[ \t]*(?:async )?def test\w*\('
    suite: '^[ \t]*class \w+'
    name: '(?:def|class) (\w+)'
    shadows: true

markers:
  - id: python-skips
    means: skip
    files: ["*.py"]
    pattern:
      - '\bmark\.(?:skip|skipif|xfail)\b'
      - '\bpytest\.(?:skip|xfail|importorskip)\('
      - '@(?:unittest\.)?(?:skip|skipIf|skipUnless|expectedFailure)\b'
      - '\bself\.skipTest\(|\braise (?:unittest\.)?SkipTest\b|\b__test__\s*=\s*False'
      - '^[ \t]*(?:async )?def test.*:\s*(return)[ \t]*$'
  - id: python-uncollected-classes
    means: skip
    files: ["*.py"]
    pattern: '^class \w+(?:\((?:object)?\))?:'
    unless: '^class Test|Mixin|Base|Common|Tests\b'
  - id: python-skipped-files
    means: skip_file
    files: ["*.py"]
    pattern:
      ['^pytestmark\b[^=\n]*=\s*(?:\[[^\]]*?)?\S*mark\.(?:skip|xfail)', '^(?:\w+ = )?pytest\.(?:skip|importorskip)\(']
  - id: python-assertions
    means: assertion
    files: ["*.py"]
    pattern: '\bassert\w*\b|\bpytest\.(?:raises|warns)\('
  - id: python-idle-lines
    means: idle
    files: ["*.py"]
    pattern: '^[ \t]*(?:print\(|(?:warnings|log\w*)\.\w+\(|assert (?:True|1|1 == 1)[ \t]*(?:,|$)|self\.assertTrue\(True\))'
  - id: python-conditions
    means: condition
    files: ["*.py"]
    pattern: '^[ \t]*(?:if\b.*:|with (?:contextlib\.)?suppress\((?:AssertionError|Exception))'
  - id: python-handlers
    means: handler
    files: ["*.py"]
    pattern: '^[ \t]*except(?:.*\b(?:AssertionError|(?:Base)?Exception)\b.*)?:.*(?:\n.*){0,3}'
    unless: '\braise\b|\bfail\('
  - id: python-exits
    means: exit
    files: ["*.py"]
    pattern: '^[ \t]*(?:if\b.*: )?(?:return(?: None| True)?|continue)[ \t]*$'
  - id: python-suppressions
    means: suppression
    files: ["*.{py,pyi,pyx}"]
    pattern: '#\s*(?:(?:ruff:\s*|flake8:\s*)?noqa|(?:type|pyright|ty|mypy):\s*ignore|pylint:\s*(?:disable|skip-file)|pragma:\s*no (?:cover|branch)|nosec)'

settings:
  - id: pytest
    files: [pyproject.toml, setup.cfg, tox.ini, "{.,}pytest.{ini,toml}"]
    only: '^(?:tool[.:])?pytest\.'
    harmless:
      - '\.(?:markers|minversion|log_\w+|junit_\w+|console_output_style|cache_dir|pythonpath|asyncio_\w+|timeout|required_plugins)='
      - 'addopts=(?:-[vqsl]+$|-r\w+|-n\b|--(?:verbose|tb|color|durations|cov-report|junit|import-mode|dist|numprocesses|showlocals))'
    minimums: "--cov-fail-under"
    excludes: "norecursedirs="
    lax: "filterwarnings=(?:ignore|default|once|always)"
    selects: '\.(?:testpaths|python_(?:files|classes|functions))='
    strict: ["filterwarnings=error", 'strict\w*=true', "addopts=--(?:strict|doctest|cov)"]
  - id: pytest-hooks
    files: [conftest.py]
    formats: { "*": lines }
    only: 'collect_ignore|pytest_(?:ignore_collect|collection_modifyitems|runtest_makereport|sessionfinish)|add_marker|deselected|items\[:\]|items\.(?:remove|clear|pop)|exitstatus\s*=|\.outcome\s*=[^=]|pytest\.(?:skip|xfail|exit)\('
    lax: "."
  - id: pytest-ignored-files
    files: [conftest.py]
    only: '^collect_ignore\w*='
    lax: "."
  - id: python-coverage
    files: [pyproject.toml, setup.cfg, tox.ini, .coveragerc]
    formats: { .coveragerc: ini }
    only: '^(?:tool\.coverage\.|coverage:|run\.|report\.)'
    minimums: "fail_under="
    excludes: "omit="
    lax: "(?:exclude_lines|exclude_also|partial_branches)="
    selects: '(?:run|report)\.(?:source\w*|include)='
    strict: "branch=true"
    others: note
  - id: python-lint-in-manifest
    files: [pyproject.toml, setup.cfg, tox.ini]
    only: '^(?:tool\.)?(?:ruff|flake8|pycodestyle|pylint|mypy|pyright|basedpyright|ty|bandit)\b'
    <<: &lint
      harmless: ["ignore_missing_imports=", "(?:un)?fixable=", 'format\.']
      minimums: ["fail[-_]under=", "typeCheckingMode="]
      levels: { "off": 0, basic: 1, standard: 2, strict: 3 }
      excludes: "(?:exclude|ignore-paths|ignore-patterns|exclude_dirs)="
      lax:
        - "(?:[.-]|^)(?:ignores?|disable|disable_error_code|skips)[.=]"
        - '(?:ignore_errors|allow_\w+)=true'
        - '(?:strict\w*|disallow_\w+|check_\w+|warn_\w+|report\w+)=(?:false|none)'
        - 'follow_imports=skip|typeCheckingMode=off|rules\.[^=]*=ignore'
      selects: '(?:^|\.)(?:files|include|packages|modules)='
      strict: ["(?:select|enable|enable_error_code)=", '(?:strict\w*|disallow_\w+|check_\w+|warn_\w+)=true']
      others: note
  - id: python-lint
    files: ["{.,}ruff.toml", .flake8, "{.,}pylintrc", "{.,}mypy.ini", pyrightconfig.json, ty.toml]
    formats: { .flake8: ini, "*pylintrc": ini }
    <<: *lint
  - id: tox
    files: [tox.ini, tox.toml, pyproject.toml]
    only: '^(?:tool\.tox\.|tox\.|testenv|env)'
    commands: "^commands$"
    lax: "^ignore_(?:outcome|errors)=true"
    others: note
  - id: nox
    files: [noxfile.py]
    formats: { "*": lines }
    lax: 'session\.skip\(|success_codes|--deselect|--ignore'
    strict: '\.run\(.*(?:pytest|mypy|ruff|flake8|pylint|pyright)'
    others: note

runners:
  - id: poe
    programs: [poe]
    files: [pyproject.toml]
    format: toml
    key: tool.poe.tasks
  - id: pdm
    programs: [pdm]
    files: [pyproject.toml]
    format: toml
    key: tool.pdm.scripts
    hooks: ["pre_*", "post_*"]

commands:
  - id: python
    checks: '\b(?:pytest|unittest|tox|nox|mypy|pyright|ruff|flake8|pylint|pre-commit run|pre-commit/action)\b'
    idle: '^(?:python[\d.]* -I?m |uv )?(?:pip3?|pipx|poetry|pdm|uv|tool) (?:install|sync)\b[^|;&]*$'
    neutral:
      - '\b(?:(?:uv|poetry|pdm|pipenv|pipx) run(?: -m)?|uvx|python[\d.]* -I?m)\s'
      # A factor of tox.
      - '^[\w,!-]+:\s'
      # The two names of ruff's hook.
      - "-check$"
      - '\B--(?:locked|frozen|no-sync|no-default-groups|all-extras|all-groups|(?:no-)?dev)\b'
      - '\B--(?:(?:only-)?group|extra|with|python|tb|durations|cov-report|junit-?xml|basetemp|output-format)[= ](?:\$\(.*?\)|\S+)'
    strict: '\B(?:--cov(?:=\S+)?|--strict(?:-\w+)?|--doctest-modules|-W ?error)(?:\s|$)'
    exits: '\b(?:sys\.|os\._)exit\(0?\)'
    interpreters: '^python[\d.]*$'
