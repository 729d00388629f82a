# yaml-language-server: $schema=../../../schemas/patterns.json
# In these expressions, \x27 is a single quote.
version: 1

kinds:
  - id: npm-generated
    kind: generated
    files:
      - "{package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml,.pnp.*,next-env.d.ts}"
      - "*_pb.{js,ts,d.ts}"
      - "**/{node_modules,dist,.yarn}/**"
  - id: npm-tests
    kind: test
    files: ["*{.test-d,.tst,.cy,-test}.{js,jsx,cjs,mjs,ts,tsx,cts,mts}", "{test,test-*}.{js,cjs,mjs,ts}"]
  - id: npm-code
    kind: code
    files: ["*.{js,jsx,cjs,mjs,ts,tsx,cts,mts,vue,svelte,astro}", "!*.d.{ts,cts,mts}", "!*.config.*", "!.*rc.*"]

languages:
  - id: javascript
    files: ["*.{js,jsx,cjs,mjs,ts,tsx,cts,mts}"]
    comments: ["//.*", '/\*[\s\S]*?\*/']
    strings:
      - '"(?:\\.|[^"\\\n])*"'
      - '\x27(?:\\.|[^\x27\\\n])*\x27'
      - '`(?:[^`\\$]+|\\[\s\S]|\$\{[^{}\n]*\}|\$)*`?'
      # A regular expression, which is told from a division by what stands before it.
      - '[(,=:\[!&|?] ?/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/*\\\n\[])(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n\[])*/'
    conditions:
      - '\b(?:if|else|catch|skipIf|runIf)\b|&&|\|\||\s\?\s'
      - '\b(?:skip|todo)(?::\s*|\()(?:[^\st"\x27`)]|t[^r])|^skip$'

tests:
  - id: javascript
    files:
      ["*{.test,.spec,_test,-test,.cy,.test-d,.tst}.{js,jsx,cjs,mjs,ts,tsx,cts,mts}", "{test,test-*}.{js,cjs,mjs,ts}"]
    also_in: ["**/{test,tests,__tests__,spec,e2e}/**/*.{js,jsx,cjs,mjs,ts,tsx,cts,mts}"]
    test: '(?:^|[ \t;{])(?:[st]?t\.|tap\.|Deno\.|QUnit\.)?[xf]?(?:it|test|specify)(?:\.(?:only|skip|todo|each|for|concurrent|sequential|serial|failing|fails|fixme|skipIf|runIf))*[(`<]'
    suite: '(?:^|[ \t;{])(?:test\.)?[xf]?(?:describe|suite|context)(?:\.(?:only|skip|todo|each|for|concurrent|sequential|serial|parallel|shuffle|fixme|skipIf|runIf))*[(`<]'
    name:
      - '^[\w.]+\(\s*(?:\x27((?:\\.|[^\x27\\\n])*)\x27|"((?:\\.|[^"\\\n])*)"|`([^`]*)`|([\w.]+))\s*[,+]'
      - '[)`]\(\s*(?:\x27((?:\\.|[^\x27\\\n])*)\x27|"((?:\\.|[^"\\\n])*)"|`([^`]*)`)'
      - '^[\w.]+\.todo\(\s*["\x27`](.*)["\x27`]'

markers:
  - id: javascript-skips
    means: skip
    files: &source ["*.{js,jsx,cjs,mjs,ts,tsx,cts,mts,vue,svelte,astro}"]
    pattern:
      - '\b(?:it|test|specify|describe|suite|context)(?:\.\w+)*\.(?:skipIf|runIf)\(.*?\)[(.]'
      - '\b(?:it|test|specify|describe|suite|context|QUnit)(?:\.\w+)*\.(?:skip|todo|failing|fails|fixme)\b'
      - '\bx(?:it|test|specify|describe|context)[.(]'
      - '\b(?:t|this|ctx)\.(?:skip|todo)\('
      - '\b(?:it|test|describe|suite)\(\s*(?:\x27[^\x27\n]*\x27|"[^"\n]*"|`[^`]*`|[\w.]+),\s*\{[^{}]*?\b((?:skip|todo)\b[^,}\n]*)'
      - '\b(?:it|test)\(.*\{\s*(return);?[ \t]*$'
    unless: '(?:skip|todo):\s*false\s*$'
  - id: javascript-only
    means: only
    files: *source
    pattern:
      - '\b(?:it|test|specify|describe|suite|context|QUnit)(?:\.\w+)*\.only\b'
      - '^[ \t]*f(?:it|describe)(?:\.each|\(\s*["\x27`])'
      - '\b(?:it|test|describe|suite)\(\s*(?:\x27[^\x27\n]*\x27|"[^"\n]*"|`[^`]*`),\s*\{[^{}]*?\bonly:\s*true'
  - id: javascript-assertions
    means: assertion
    files: *source
    pattern:
      - '\b(?:expect\w*|assert\w*(?:\.\w+)*)[(<]|\.expect\(|\.should\b'
      - '\bt\.(?:is|not|ok|notOk|true|false|same|match|throws\w*|rejects|error|has|like|\w*[eE]qual|strictSame)\('
  - id: javascript-idle-lines
    means: idle
    files: *source
    pattern:
      - '^[ \t]*(?:console\.\w+\(|assert(?:\.ok)?\((?:true|1)[,)]|expect\((?:true|1)\)\.to\w+\((?:true|1)?\))'
      - '^[ \t]*(?:assert\.\w+\((?:true, true|1, 1)\)|t\.(?:pass\(|ok\(true))'
  - id: javascript-conditions
    means: condition
    files: *source
    pattern: '^[ \t]*if ?\('
  - id: javascript-handlers
    means: handler
    files: *source
    pattern: '\bcatch\b(?: ?\(\w*\))?\s*\{[^}]*|\.catch\(\(?\w*\)? ?=> ?(?:\{\s*\}|null|undefined|console\.)'
    unless: '\b(?:throw|done|reject|fail|ifError|t\.error|expect|assert)'
  - id: javascript-exits
    means: exit
    files: *source
    pattern: '^[ \t]*(?:if ?\(.*\) ?\{? ?)?(?:return(?: done\(\)| t\.end\(\))?|continue|process\.exit\(0?\));? ?\}?[ \t]*$'
  - id: javascript-suppressions
    means: suppression
    files: *source
    pattern:
      - '(?://|/\*|<!--)\s*(?:(?:es|ox|style)lint-disable\S*|tslint:disable|biome-ignore\S*|deno-lint-ignore\S*)'
      - '(?://|/\*)\s*(?:@ts-(?:ignore|nocheck|expect-error)|(?:istanbul|c8|v8) ignore|node:coverage (?:ignore|disable))'
      - '/\*\s*eslint\s.*(?:off|:\s*0)'

settings:
  - id: npm-ignore-files
    files: [".{eslint,prettier,stylelint,oxlint,jshint}ignore"]
    formats: { "*": ignore }
    excludes: "."
  - id: npm-lint
    files:
      - "{eslint,stylelint,xo,oxlint}.config.*"
      - ".{eslint,stylelint,oxlint}rc{,.*}"
      - biome.{json,jsonc}
    formats: { ".*rc": json }
    <<: &lint
      harmless:
        - '(?:^|\.)(?:\$schema|name|root|env|globals|parser|parserOptions|languageOptions|settings|formatter|vcs|assist)[.=]'
        - '^(?:require|__dirname|__filename|compat|fileURLToPath|dirname)?=(?:import|from|export|const|use strict)\b'
      minimums: 'rules\.'
      levels: { "off": 0, allow: 0, info: 1, warn: 1, "on": 2, error: 2, deny: 2 }
      excludes: "(?:ignores?|ignorePatterns|ignoreFiles|excludedFiles)="
      lax: ['rules\.[^=]*=(?:off|allow|warn|info|0|1|null)$', "(?:enabled|recommended)=false"]
      selects: '^(?:files|linter)\.includes?='
      strict: ["(?:extends|plugins)[.=]", '=.*(?:configs?\b|recommended|strict)', "(?:enabled|recommended)=true"]
      others: note
  - id: npm-lint-root
    # Below the top, it ends the search for rules.
    files: ["*/**/.eslintrc{,.*}"]
    formats: { ".*rc": json }
    only: "^root="
    lax: "=true"
    others: note
  - id: npm-tests
    files:
      - "{jest,vitest,ava,playwright,cypress,karma,nyc,c8,web-test-runner}{,.*}.{config,conf,workspace}.*"
      - "{jest,vitest}.config.*"
      - ".{mocharc,nycrc,c8rc,taprc,borp}{,.*}"
      - "{jasmine.json,mocha.opts}"
    on_request: ["*.*.{config,conf}.*", "*.config.*.*"]
    formats: { ".*rc": yaml }
    <<: &tests
      harmless:
        - '(?:^|\.)\w*(?:reporters?|timeout|workers|threads|concurrency|verbose|silent|colors?|directory|dir|outputFile|provider|alias|globals|environment|pool\w*|mocks|plugins|resolve|esbuild|define|use|webServer|name|deps|watch|isolate|transform\w*)[.=]'
        - '^\w*=(?:import|from|export|const|use strict)\b'
        - '^(?:require|\w*config|exports|)=[^=]*$'
      minimums: '(?:threshold\w*\.[^=]*|lines|branches|functions|statements)='
      excludes: "(?:exclude|ignore|ignorePatterns|excludeSpecPattern)="
      lax:
        [
          '(?:passWithNoTests|dangerously\w+|allow-\w+-coverage|disable-coverage)=true',
          '(?:retry|retries|f?grep\w*|testNamePattern)=',
        ]
      selects: "(?:include|testMatch|testRegex|roots|spec|specPattern|spec_files|files|projects|collectCoverageFrom|extensions?)="
      strict: "(?:check-?coverage|collectCoverage|enabled|all|100|forbid-?only|recursive|bail)=true"
  - id: npm-tests-in-vite
    files: ["vite.config.*"]
    only: '^test\.'
    <<: *tests
  - id: npm-lint-in-manifest
    files: [package.json]
    only: "^(?:eslintConfig|eslintIgnore|xo|standard|stylelint)[.=]"
    <<: *lint
  - id: npm-tests-in-manifest
    files: [package.json]
    only: '^(?:jest|mocha|ava|nyc|c8|tap)\.'
    <<: *tests
  - id: npm-shell
    # Either makes every script pass, or leaves out its hooks.
    files: [.npmrc]
    formats: { "*": ini }
    only: "^(?:script-shell|if-present)="
    lax: "."
  - id: typescript
    files: ["{tsconfig,jsconfig}{,.*}.json"]
    on_request: ["*.*.json"]
    excludes: "^exclude="
    lax:
      [
        '\.(?:strict\w*|noImplicit\w+|alwaysStrict|checkJs|useUnknownInCatchVariables)=false',
        '\.(?:noCheck|suppress\w+|allowUnreachableCode)=true',
      ]
    selects: "^(?:include|files)="
    strict: '\.(?:strict\w*|no(?:Implicit|Unused|Unchecked|Fallthrough)\w+|exactOptionalPropertyTypes|checkJs)=true'
    others: note

runners:
  - id: npm
    programs: [npm, pnpm, yarn, bun, run-s, run-p, npm-run-all, npm-run-all2, concurrently, turbo, nx, lerna]
    files: [package.json]
    format: json
    key: scripts
    hooks: ["pre*", "post*"]
    aliases: { t: test, tst: test }
    recursive: '\s(?:-r|--recursive|-ws?|--workspaces?|--filter|-F|workspaces?)\b|\b(?:turbo|nx|lerna)\s'

commands:
  - id: npm
    checks: '\b(?:jest|vitest|mocha|ava|tap|playwright|cypress|eslint|oxlint|biome|tsc|tsd|unit)\b'
    idle: '^(?:npm|pnpm|yarn|bun|npx playwright) (?:ci|i|install|add|link)\b[^|;&]*$'
    neutral:
      - '\b(?:npx|bunx|cross-env|(?:npm|pnpm|yarn|bun)(?: run(?:-script)?| exec)?)\s'
      - '\B--(?:(?:test-)?reporters?(?:-destination)?|max-?workers|(?:test-?)?timeout|cache-location)[= ]\S+'
      - '\B--(?:cache|ci|run|runInBand|pretty|enable-source-maps|no-warnings)(?:\s|$)|\srun(?:\s|$)'
    strict: '\B--(?:coverage|check-coverage|experimental-test-coverage|check-leaks|forbid-only|strict|max-warnings[= ]0)(?:\s|$)'
    exits: '\bprocess\.exit\(0?\)|\bprocess\.exitCode\s*=\s*0'
    interpreters: "^(?:node|tsx|ts-node|zx|bun|--require|--import)$"
    parses: "(?:^| )node (?:--check|-c) "
