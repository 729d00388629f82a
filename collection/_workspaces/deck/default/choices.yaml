values:
  gate_level: behavior
  min_gate_level: static
  unit_tests: required
  doc_sync: required
  requirement_link: "off"
reasons:
  gate_level: Main is what gets installed, so a change is tried in a browser first.
  min_gate_level: A change to the manual alone may stop at lint and types.
  unit_tests: A fix comes with a test that fails without it.
  doc_sync: The manual describes today's product.
  requirement_link: Commit messages give the reason for a change, and need no ticket.
