# yaml-language-server: $schema=../../../schemas/ecosystems.json
version: 1
ecosystems:
  - id: npm
    manifests: [package.json, package.yaml, package.json5]
    settings:
      - package-lock.json
      - npm-shrinkwrap.json
      - .npmrc
      - pnpm-lock.yaml
      - pnpm-workspace.yaml
      - .pnpmfile.*
      - yarn.lock
      - .yarnrc
      - .yarnrc.yml
      - bun.lock
      - bun.lockb
      # An install applies these to node_modules, or generates code there from them.
      - patches/*.patch
      - "*.prisma"
    keep: [node_modules/, .pnp.*, "**/.yarn/cache/", "**/.yarn/unplugged/", "**/.yarn/install-state.gz"]
    installed:
      - node_modules
      - node_modules/.package-lock.json
      - node_modules/.modules.yaml
      - node_modules/.yarn-integrity
      - .yarn/install-state.gz
      - .pnp.cjs
    read: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" read'
    prepare: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" prepare'
    refresh: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" refresh'
    build: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" build'
    link: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" link'
    prove: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" prove'
    versions: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" versions'
    reports:
      options:
        NODE_OPTIONS: '--require="${pack.dir}/reporter/preload.cjs"'
      files: [coverage/lcov.info, coverage/cobertura-coverage.xml, lcov.info]
