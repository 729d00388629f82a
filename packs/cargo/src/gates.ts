import path from 'node:path';
import type { SuggestedGate } from '@/lib/engine/ecosystems/protocol';
import { type Table, tableAt } from './cargo';
import { toolchainFile } from './scratch';

interface Place {
  dir: string;
  root: string;
  /** The crate's manifest and its workspace's. */
  manifests: readonly (Table | undefined)[];
  /** The flags that choose the crates. */
  selection: string;
}

/** An attribute such as `#[test]`, `#[tokio::test]` or `#[cfg(test)]`, or an example in the documentation. */
const HOLDS_TEST = '#\\[[a-z_:(]*test|//[/!] *```|doc *= *include_str';

export function gatesOf({ dir, root, manifests, selection }: Place, files: ReadonlySet<string>): SuggestedGate[] {
  // Its targets run until they are stopped, and only under cargo-fuzz.
  if (tableAt(manifests[0], 'package', 'metadata')['cargo-fuzz']) return [];
  const has = (name: string): boolean =>
    [dir, root, '.'].some((folder) => [name, `.${name}`].some((each) => files.has(path.join(folder, each))));
  const hasLints = manifests.some((toml) =>
    [toml, toml?.workspace].some((owner) => 'clippy' in tableAt(owner, 'lints')),
  );
  const uses = (tool: string): boolean => has(`${tool}.toml`) || toolchainFile(dir).includes(tool);
  const flags = `${selection}${files.has(path.join(root, 'Cargo.lock')) ? ' --locked' : ''}`;
  const gate = (id: string, title: string, from_level: string, command: string): SuggestedGate => ({
    ...{ id: `cargo-${id}`, title, from_level, command, outputs: [] },
    // Markdown stays an input of what compiles, since a crate may include it and test its examples.
    inputs: id === 'format' ? ['!*.md', '!.changeset/'] : ['!.changeset/'],
  });
  const format = `cargo fmt${selection.replace('--workspace', '--all')} --check`;
  return [
    ...(uses('rustfmt') ? [gate('format', 'Rust formatting', 'static', format)] : []),
    hasLints || uses('clippy')
      ? gate('lint', 'Clippy', 'static', `cargo clippy${flags}`)
      : gate('types', 'Rust types', 'static', `cargo check${flags}`),
    { ...gate('test', 'Rust tests', 'build', `cargo test${flags}`), only_if: { files: '*.rs', pattern: HOLDS_TEST } },
  ];
}
