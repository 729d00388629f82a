values:
  gate_level: behavior
  min_gate_level: build
  requirement_link: required
reasons:
  gate_level: The journeys are quick, so every change runs them.
  min_gate_level: Nothing merges without its unit tests.
  requirement_link: A commit names its task, so that the history says why it was made.

repos:
  payments:
    values:
      unit_tests: required
    reasons:
      unit_tests: This code moves money.
