toggles:
  # Adds the rung "contract", to find a broken schema before any test runs.
  - id: gate_level
    overrides: true
    values: [static, contract, build, deploy, behavior]
    askable_values: [static, build, deploy, behavior]
