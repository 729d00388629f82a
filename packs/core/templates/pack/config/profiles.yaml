# yaml-language-server: $schema=../../../../../schemas/profiles.json
# Profiles: named sets of toggle values. Repeating an earlier name replaces its "values" whole.
# Indented comments are examples: remove their "# " to use them.
version: 1

profiles:
  # release:
  #   title: Release
  #   summary: Every rung, and no logic without tests.
  #   values: { gate_level: behavior, unit_tests: required }
