# yaml-language-server: $schema=../../../schemas/detect.json
# No program is required here: each project's own files say whether it needs npm, pnpm or Yarn.
version: 1
