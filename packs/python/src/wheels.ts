// What `build` leaves in `out`: a wheel, and its files in `unpacked`.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { BuildRequest, LinkRequest } from '@/lib/engine/ecosystems/protocol';
import { askTool, Failure } from '@/packs/support/script';
import { type Distribution, distributionsIn, Environment } from './environment';

export interface Wheel extends Distribution {
  file: string;
  unpacked: string;
  link: LinkRequest;
}

const wheelIn = (dir: string): string | undefined =>
  readdirSync(dir)
    .filter((name) => name.endsWith('.whl'))
    .map((name) => path.join(dir, name))[0];

/** A wheel holds what would be published. Its own workspace has it installed from its folder already. */
export function build({ dir, root, store, out }: BuildRequest): undefined {
  if (!out) return;
  const env = new Environment(root, store);
  // setuptools leaves a copy of the sources there, which the upstream's own gates would find.
  const copies = path.join(dir, 'build');
  const wasThere = existsSync(copies);
  if (env.uv) env.run('uv build', env.uv, ['build', '--wheel', '--python', env.python, '--out-dir', out, dir]);
  else env.run('pip wheel', env.python, ['-m', 'pip', 'wheel', '--no-deps', '--wheel-dir', out, dir]);
  if (!wasThere) rmSync(copies, { recursive: true, force: true });
  const file = wheelIn(out);
  if (!file) throw new Failure('its build made no wheel');
  askTool(env.python, ['-I', '-m', 'zipfile', '-e', file, path.join(out, 'unpacked')]);
}

export function wheelOf(link: LinkRequest): Wheel {
  const unpacked = path.join(link.out, 'unpacked');
  const [file, [distribution]] = [wheelIn(link.out), distributionsIn(unpacked)];
  if (!file || !distribution) throw new Failure(`no wheel was built of ${link.name}`);
  return { ...distribution, file, unpacked, link };
}

/** The same code under the name and version that a consumer asks for, since pip has no way to override those. */
export function relabel(env: Environment, wheel: Wheel, version: string): string {
  const { name } = wheel.link;
  if (name === wheel.name && version === wheel.version) return wheel.file;
  const [before, after] = [path.basename(wheel.info, '.dist-info'), `${name.replaceAll('-', '_')}-${version}`];
  const dir = path.join(env.store, 'relabelled', name);
  const copy = path.join(dir, 'unpacked');
  rmSync(dir, { recursive: true, force: true });
  mkdirSync(dir, { recursive: true });
  cpSync(wheel.unpacked, copy, { recursive: true });
  for (const end of ['.dist-info', '.data'])
    if (existsSync(path.join(copy, before + end)))
      renameSync(path.join(copy, before + end), path.join(copy, after + end));
  const edit = (file: string, change: (text: string) => string): void => {
    const at = path.join(copy, `${after}.dist-info`, file);
    writeFileSync(at, change(readFileSync(at, 'utf8')));
  };
  edit('METADATA', (text) => text.replace(/^Name:.*/m, `Name: ${name}`).replace(/^Version:.*/m, `Version: ${version}`));
  edit('RECORD', (text) => text.replaceAll(`${before}.d`, `${after}.d`).replace(/(\.dist-info\/METADATA),.*/, '$1,,'));
  const file = path.join(dir, [after, ...path.basename(wheel.file).split('-').slice(2)].join('-'));
  askTool(env.python, ['-I', '-m', 'zipfile', '-c', file, ...readdirSync(copy).map((each) => path.join(copy, each))]);
  return file;
}
