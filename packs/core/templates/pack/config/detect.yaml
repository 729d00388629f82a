# yaml-language-server: $schema=../../../../../schemas/detect.json
# When this pack loads. Indented comments are examples: remove their "# " to use them.
# In a collection, the pack's folder says which repository or scope it is for.
# A pack listed under "packs" or in DECK_PACKS can wait for a scope with "scope: NAME".
version: 1

# Packs that merge before this one.
requires:
  # - all/default

# Programs that its gates need on PATH.
prerequisites:
  # - bash
  # - { name: docker, required: false }

# Files that mark a workspace root. They count only for a pack in DECK_PACKS.
markers:
  # - .repo/manifest.xml
