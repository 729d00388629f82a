gates:
  - id: lint
    title: Biome
    per_repo: '"${deck.root}/node_modules/.bin/biome" check --error-on-warnings --colors=force .'
    only_repos:
      [
        system,
        packs,
        engine,
        db,
        services,
        operations,
        text,
        mcp,
        server,
        cli,
        components,
        web,
        cli-tests,
        browser-tests,
      ]
    include_downstream: true

  - id: lint-shared
    title: Biome, outside the units
    once: node_modules/.bin/biome check --error-on-warnings --colors=force *.json *.ts bin e2e public scripts

  - id: imports
    title: Tiers and circles
    once: node scripts/lint-imports.mjs

  - id: types
    title: Strict type check
    once: NEXT_TELEMETRY_DISABLED=1 node_modules/.bin/next typegen && node_modules/.bin/tsc --noEmit

  - id: dead-code
    title: knip
    once: node_modules/.bin/knip --no-progress

  - id: build
    title: Production build
    from_level: build
    once: node scripts/build.mjs

  # One run for all units: a layer's tests reach it through operations and the built command.
  - id: tests
    title: Vitest
    from_level: build
    once: node_modules/.bin/vitest run --coverage
    measures:
      - id: coverage
        title: Lines covered in process
        pattern: 'Lines\s*: ([\d.]+)%'
        unit: "%"
        better: higher

  - id: browser
    title: Playwright
    from_level: behavior
    once: node_modules/.bin/playwright test
