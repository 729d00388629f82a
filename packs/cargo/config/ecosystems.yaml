# yaml-language-server: $schema=../../../schemas/ecosystems.json
version: 1
ecosystems:
  - id: cargo
    manifests: [Cargo.toml]
    settings: [Cargo.lock, .cargo/config, .cargo/config.toml, rust-toolchain, rust-toolchain.toml]
    read: '"$DECK_NODE" "${pack.dir}/dist/main.cjs" read'
