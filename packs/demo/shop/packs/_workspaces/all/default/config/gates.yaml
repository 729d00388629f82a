gates:
  - id: syntax
    title: Syntax
    from_level: static
    per_repo: node --check index.mjs && echo "index.mjs parses"

  - id: unit
    title: Unit tests
    from_level: build
    per_repo: bash "${pack.dir}/scripts/unit.sh"
    reports: [lcov.info]
    when: { unit_tests: [opportunistic, required] }
    timeout: 120
    measures:
      - id: coverage
        title: Line coverage
        pattern: 'line coverage: ([\d.]+)%'
        unit: "%"
        better: higher
