# yaml-language-server: $schema=../../../schemas/detect.json
# No prerequisite: uv can bring its own Python, and Python needs no uv.
version: 1
