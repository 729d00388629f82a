toggles:
  # deck is installed, not deployed, so its ladder has no deploy rung.
  - id: gate_level
    overrides: true
    values: [static, build, behavior]
    default: behavior
    question:
      options:
        - { value: static, label: Lint and types }
        - { value: build, label: Build and Vitest }
        - { value: behavior, label: Browser tests too }
