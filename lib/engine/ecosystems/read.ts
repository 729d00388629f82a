import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { type Ecosystem, scriptsOf } from '@/lib/engine/packs/ecosystems';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { deckHome } from '@/lib/engine/workspace/selection';
import type { Environment } from '@/lib/system/environment';
import { blobIdOf, everyNameIn, isFile, readJson } from '@/lib/system/files';
import { git, splitRecords } from '@/lib/system/git';
import { LIMITS } from '@/lib/system/limits';
import { digest } from '@/lib/system/names';
import { collectProblem, problemOf } from '@/lib/system/problems';
import { type Reading, readAnswerSchema } from './protocol';
import { Steps } from './steps';

/** One version of a checkout's files. */
export interface Tree {
  files: readonly string[];
  /** Differs whenever the file's content does. */
  idOf(file: string): string;
  /** Leaves out what has no content, such as a link that leads nowhere. */
  read(files: readonly string[]): Promise<Map<string, Buffer>>;
}

/** A folder as it is on disk, without what git ignores. */
export async function treeOnDisk(env: Environment, dir: string): Promise<Tree> {
  const list = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const listed = findCheckout(dir) ? splitRecords(await git(list, { cwd: dir, vars: env.vars })) : [];
  const options = { cwd: dir, dot: true, ignore: ['**/{.git,node_modules}/**'], followSymbolicLinks: false };
  const names = listed.length > 0 ? [...new Set(listed)] : globSync('**', options);
  return {
    files: names.filter((file) => isFile(path.join(dir, file))).sort(),
    idOf: (file) => blobIdOf(path.join(dir, file)),
    read: async (files) => new Map(files.map((file) => [file, readFileSync(path.join(dir, file))])),
  };
}

const fingerprints = new WeakMap<Ecosystem, string>();

/** Differs after an edit of its commands or their scripts, and after an upgrade of deck that changes them. */
export function fingerprintOf(ecosystem: Ecosystem): string {
  const known =
    fingerprints.get(ecosystem) ?? digest(JSON.stringify([ecosystem.entry, scriptsOf(ecosystem).map(blobIdOf)]));
  fingerprints.set(ecosystem, known);
  return known;
}

/**
 * Asks an ecosystem for the packages in a tree. It sees a copy of the manifests and settings, so it can read any commit
 * and write into no checkout. Its answer is kept for the same files.
 */
export async function readPackages(env: Environment, ecosystem: Ecosystem, tree: Tree): Promise<Reading> {
  const manifests = tree.files.filter(ecosystem.isManifest);
  if (manifests.length === 0) return { packages: [], problems: [] };
  const settings = tree.files.filter(ecosystem.isSetting);
  const key = digest(JSON.stringify([fingerprintOf(ecosystem), tree.files, settings.map(tree.idOf)]));
  const file = path.join(deckHome(env), 'cache', 'packages', `${key}.json`);
  const kept = readAnswerSchema.safeParse(collectProblem([], () => readJson(file))).data;
  if (kept) return kept;
  try {
    const reading = await askReader(env, ecosystem, tree, settings);
    // What could not be read may be the fault of this machine's tools.
    if (reading.problems.length === 0) keep(file, reading);
    return reading;
  } catch (error) {
    const { message, next } = problemOf(error);
    const text = next ? `${message}. ${next}` : message;
    return { packages: [], problems: manifests.map((manifest) => ({ file: manifest, message: text })) };
  }
}

async function askReader(env: Environment, ecosystem: Ecosystem, tree: Tree, settings: string[]): Promise<Reading> {
  const scratch = realpathSync(mkdtempSync(path.join(tmpdir(), 'deck-manifests-')));
  const steps = new Steps(env.vars);
  try {
    const cwd = path.join(scratch, 'checkout');
    mkdirSync(cwd);
    for (const [name, bytes] of await tree.read(settings)) {
      mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
      writeFileSync(path.join(cwd, name), bytes);
    }
    const call = { cwd, log: path.join(scratch, 'log'), seconds: LIMITS.manifestSeconds };
    return await steps.ask(ecosystem, 'read', { files: tree.files }, readAnswerSchema, call);
  } finally {
    steps.close();
    rmSync(scratch, { recursive: true, force: true });
  }
}

function keep(file: string, reading: Reading): void {
  const dir = path.dirname(file);
  try {
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    writeFileSync(file, JSON.stringify(reading));
    const names = everyNameIn(dir);
    if (names.length <= LIMITS.manifestReadingsKept) return;
    const byAge = names
      .map((name) => ({ name, at: statSync(path.join(dir, name)).mtimeMs }))
      .sort((a, b) => a.at - b.at);
    for (const { name } of byAge.slice(0, names.length / 2)) rmSync(path.join(dir, name), { force: true });
  } catch {
    // A full or read-only disk costs time, and no answer.
  }
}
