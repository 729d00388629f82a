import { lstatSync } from 'node:fs';
import path from 'node:path';
import type { Knowledge } from '@/lib/engine/knowledge';
import { type Gate, readGates } from '@/lib/engine/packs/gates';
import { readPacks } from '@/lib/engine/packs/load';
import { PATHS_NAMED } from '@/lib/engine/runs/input-watch';
import type { Run } from '@/lib/engine/runs/records';
import { configFile } from '@/lib/engine/workspace/pack-detect';
import type { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { git, splitRecords } from '@/lib/system/git';
import { oneLine, unique } from '@/lib/system/words';
import { type KeyPath, readYaml, valueAt } from '@/lib/system/yaml-read';
import { localPackDir } from './local-pack';

/** The file into which discovery and the guided set-up write gates. Null where the workspace has no pack of its own. */
export function ownGatesFile(knowledge: Knowledge): string | null {
  const { packs } = knowledge.part(readPacks);
  const { workspace } = knowledge;
  const shared = packs.filter(({ kind, scope }) => kind === 'layer' && scope === null);
  const pack =
    shared.find(({ dir }) => dir === path.dirname(workspace.descriptor.file)) ??
    shared.at(-1) ??
    packs.find(({ dir }) => dir === localPackDir(workspace));
  return pack ? configFile(pack.dir, 'gates') : null;
}

export interface OwnGate extends Gate {
  file: string;
  keys: KeyPath;
}

/** The gates that the set-up can change: a command for each repository, declared in that file alone. */
export function ownGates(knowledge: Knowledge): OwnGate[] {
  const file = ownGatesFile(knowledge);
  if (!file) return [];
  const ids = [valueAt(readYaml(file).text, ['gates'])].flat().map((entry) => valueAt(entry, ['id']));
  const all = knowledge.part(readGates);
  return all
    .filter((gate) => all.every((other) => other === gate || other.id !== gate.id))
    .filter(({ entry, origins }) => entry.per_repo && origins.every(({ source }) => source.file === file))
    .map((gate) => ({ ...gate, file, keys: ['gates', ids.indexOf(gate.id)] }));
}

export const gateTitleFor = (command: string): string => oneLine(command).slice(0, 60);

const stemOf = (command: string): string =>
  /\b(test|lint|typecheck|build|check)\b/.exec(command)?.[0] ?? /[a-z][\w-]*/.exec(command)?.[0] ?? 'check';

export function gateIdFor(command: string, taken: readonly string[]): string {
  const stem = stemOf(command);
  let id = stem;
  for (let count = 2; taken.includes(id); count++) id = `${stem}-${count}`;
  return id;
}

/** The id and title after a new command. Those that a person chose stay. */
export function namesAfterEdit(
  { id, entry }: Gate,
  command: string,
  taken: readonly string[],
): { id: string; title?: string } {
  const before = entry.per_repo ?? '';
  if (entry.title !== gateTitleFor(before)) return { id };
  const follows = id.replace(/-\d+$/, '') === stemOf(before) && stemOf(command) !== stemOf(before);
  return { id: follows ? gateIdFor(command, taken) : id, title: gateTitleFor(command) };
}

const entryContains = (entry: string, file: string): boolean =>
  entry.endsWith('/') ? file.startsWith(entry) : file === entry;

/** A number in a name, such as a time or a process id, will be another next time. */
const globOf = (entry: string): string =>
  entry
    .replace(/[[*]/g, '?')
    .replace(/\d{4,}/g, '*')
    .replace(/\/$/, '/**');

/** Globs for a gate's `outputs`: the files and folders that it was seen to write, and that git does not track. */
export async function untrackedWrittenBy(
  gate: string,
  runs: readonly Run[],
  locator: UnitLocator,
  repo: string,
): Promise<string[]> {
  const attempts = runs.flatMap((run) =>
    run.results
      .filter((result) => result.gate === gate && result.repo === repo && result.changed.length > 0)
      .map(({ changed, stage }) => ({ changed, stage, run })),
  );
  const { dir, checkout } = locator.of(repo);
  if (attempts.length === 0 || !dir || !checkout) return [];
  const list = async (...flags: string[]): Promise<string[]> =>
    splitRecords(
      await git(['ls-files', '-z', '--others', '--exclude-standard', ...flags], { cwd: dir, vars: locator.vars }),
    );
  const [untracked, all] = await Promise.all([list('--directory', '--no-empty-directory'), list('--cached')]);
  const globs = attempts.flatMap(({ changed, stage, run }) => {
    const own = changed.filter((file) => file.startsWith(`${repo}/`)).map((file) => file.slice(repo.length + 1));
    // What it wrote on the stage is not in this checkout.
    if (stage) return own.flatMap((file) => firstNewEntry(file, all) ?? []);
    return untracked.flatMap((entry) => {
      const files = own.filter((file) => entryContains(entry, file));
      // A folder that was there before may hold a person's new files too.
      if (!wasMadeDuring(run, path.join(dir, entry))) return files;
      // At the cap, the list of what it wrote is cut.
      return files.length > 0 || changed.length >= PATHS_NAMED ? [entry] : [];
    });
  });
  return unique(globs.map(globOf));
}

/** The outermost folder of a file, or else the file itself, that holds none of the known files. */
const firstNewEntry = (file: string, known: readonly string[]): string | undefined =>
  [...file.matchAll(/\/|$/g)]
    .map(({ index }) => file.slice(0, index + 1))
    .find((entry) => !known.some((each) => entryContains(entry, each)));

function wasMadeDuring({ started, end }: Run, file: string): boolean {
  const made = lstatSync(file, { throwIfNoEntry: false })?.birthtimeMs ?? 0;
  return made >= Date.parse(started) && made <= Date.parse(end?.finished ?? started);
}
