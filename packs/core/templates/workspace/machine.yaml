# yaml-language-server: $schema=../../../../schemas/machine.json
# What is true of this machine alone. Keep this file out of git.
# "packs_root", "paths" and "targets" each replace the descriptor's key whole, even when empty.
#
# Folders that gates use and never edit, as ${path.NAME}:
# paths: { sdk: /opt/sdk }
#
# The only hosts that a gate may use:
# targets: [{ host: rig1.example.com, alias: rig1, role: test rig }]

version: 1
