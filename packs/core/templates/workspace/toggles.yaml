# yaml-language-server: $schema=../../../../schemas/choices.json
# This machine's choices, written by "deck toggle set". The team's are in choices.yaml, beside the descriptor.
# Indented comments are examples: remove their "# " to use them.
version: 1

values:
  # gate_level: build

reasons:
  # gate_level: This machine has no host to deploy to
