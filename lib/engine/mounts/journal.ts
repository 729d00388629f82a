import { existsSync, readdirSync, readFileSync, rmdirSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { Knowledge } from '@/lib/engine/knowledge';
import type { Location } from '@/lib/engine/workspace/selection';
import { DeckError, errnoOf, messageOf } from '@/lib/system/errors';
import { ancestorsOf, isDirectory, isFile, isInside, readJson, withLock } from '@/lib/system/files';

import { MountChange, type MountPlan, planSchema, type Step } from './change';
import { markOf, replaceFile, tempFileOf } from './disk';
import { excludeBlocksOf, syncExcludes } from './git';
import { type Manifest, manifestFile, mountsDir, PREFIX } from './manifest';
import { followMovesInPlan, readManifests } from './read-manifests';

const PRIVATE = 0o600;
const journalFile = (stateDir: string): string => path.join(mountsDir(stateDir), '.journal');
/** Lists the folders and exclude files that deck made, and so may take away once they are empty. */
const createdPathsFile = (stateDir: string): string => path.join(mountsDir(stateDir), '.made');

export const isInterrupted = (stateDir: string): boolean => isFile(journalFile(stateDir));

export const INTERRUPTED = {
  message: 'A mount, save or unmount was interrupted.',
  next: 'Run any of the three, without --dry-run: it first finishes what was begun.',
};

interface Planning {
  change: MountChange;
  /** A command that was killed had left work, which is done now. */
  resumed: boolean;
}

/**
 * Plans under the workspace's lock, then applies. The whole plan is on the disk before its first step,
 * and each step can be taken twice, so the next command finishes one that was killed.
 */
export async function changeMounts<T>(
  knowledge: Knowledge,
  { dryRun }: { dryRun: boolean },
  makePlan: (turn: Planning) => Promise<T>,
): Promise<T> {
  const { location } = knowledge;
  const { stateDir } = location;
  const journal = journalFile(stateDir);
  if (dryRun) {
    if (!isInterrupted(stateDir))
      return makePlan({ change: new MountChange(readManifests(knowledge)), resumed: false });
    throw new DeckError('refused', INTERRUPTED.message, INTERRUPTED.next);
  }
  return withLock(journal, async () => {
    const resumed = isInterrupted(stateDir);
    if (resumed)
      await apply(location, followMovesInPlan(knowledge, planSchema.parse(JSON.parse(readFileSync(journal, 'utf8')))));
    const change = new MountChange(readManifests(knowledge));
    const result = await makePlan({ change, resumed });
    const plan = change.plan();
    if (changesNothing(plan)) return result;
    replaceFile(journal, JSON.stringify(plan), PRIVATE);
    const [failure] = await apply(location, plan);
    if (failure) throw failure;
    return result;
  });
}

export function changesNothing({ steps, before, after }: MountPlan): boolean {
  const stored = before.map(([, manifest]) => manifest);
  return steps.length === 0 && isDeepStrictEqual(JSON.parse(JSON.stringify(after)), stored);
}

async function apply(location: Location, plan: MountPlan): Promise<DeckError[]> {
  const { stateDir } = location;
  const before = plan.before.map(([, manifest]) => manifest);
  const known = excludeBlocksOf([...before, ...plan.after]);
  const made = recordCreatedPaths(location, plan, [...known.keys()]);
  // Hidden before they appear, so that `git status` is clean at every moment.
  if (plan.steps.some(({ before }) => before === null)) await syncExcludes(known, known);

  const failures = new Map<Step, DeckError>();
  for (const step of plan.steps) {
    const failure = applyStep(step, plan.contents);
    if (failure) failures.set(step, failure);
  }
  const manifests = withoutSteps(before, plan.after, [...failures.keys()]);
  const files = new Map(manifests.map((manifest) => [manifestFile(stateDir, manifest.task), manifest]));
  for (const [file, manifest] of files) replaceFile(file, `${JSON.stringify(manifest, null, 2)}\n`, PRIVATE);
  for (const [file] of plan.before) if (!files.has(file)) rmSync(file, { force: true });
  await syncExcludes(known, excludeBlocksOf(manifests));

  const left = made.filter((each) => !removeIfEmpty(each));
  if (manifests.length > 0) writeCreatedPaths(location, left);
  else rmSync(createdPathsFile(stateDir), { force: true });
  rmSync(journalFile(stateDir));
  return [...failures.values()];
}

/** A step that fails holds up no other, or one read-only folder would bar every later unmount. */
function applyStep({ file, before, after, mode, about }: Step, contents: MountPlan['contents']): DeckError | null {
  const rest = 'The rest was done, and nothing is lost.';
  try {
    const now = markOf(file);
    if (now !== before) {
      if (isFile(tempFileOf(file))) rmSync(tempFileOf(file));
      // A new file with other content was placed by a command that was killed, and edited since.
      if (now === after || (before === null && isFile(file) && about.includes(file))) return null;
      return new DeckError('conflict', `This file changed while deck was working. ${rest}`, 'Try again.', { file });
    }
    if (after === null) rmSync(file);
    else replaceFile(file, Buffer.from(contents[after] ?? '', 'base64'), mode);
    return null;
  } catch (error) {
    if (!errnoOf(error)) throw error;
    const message = `This file could not be changed (${messageOf(error)}). ${rest}`;
    return new DeckError('unavailable', message, 'Mend the cause, and run the command again.', { file });
  }
}

/** The manifests as they are when some steps were not taken: those files keep the entries that they had. */
function withoutSteps(before: readonly Manifest[], after: readonly Manifest[], untaken: readonly Step[]): Manifest[] {
  const files = new Set(untaken.flatMap(({ about }) => about));
  const kept = new Map(after.map((manifest) => [manifest.task, manifest]));
  if (files.size === 0) return [...kept.values()];
  for (const [task, manifest] of kept)
    kept.set(task, { ...manifest, entries: manifest.entries.filter((entry) => !files.has(entry.path)) });
  for (const old of before) {
    const entries = old.entries.filter((entry) => files.has(entry.path));
    if (entries.length === 0) continue;
    const now = kept.get(old.task) ?? { ...old, entries: [], holders: [], leftover: true };
    const places = [
      ...new Map([...old.places, ...now.places].map((mountFolder) => [mountFolder.dir, mountFolder])).values(),
    ];
    kept.set(old.task, { ...now, places, entries: [...now.entries, ...entries] });
  }
  return [...kept.values()];
}

/** Named from the root where they are in it, so that they follow a move. */
function writeCreatedPaths({ root, stateDir }: Location, made: readonly string[]): void {
  const names = made.map((each) => (isInside(root, each) ? path.relative(root, each) : each));
  replaceFile(createdPathsFile(stateDir), JSON.stringify(names));
}

/** Deepest first. */
function recordCreatedPaths(location: Location, { steps }: MountPlan, excludes: readonly string[]): string[] {
  const earlier = z
    .array(z.string())
    .catch([])
    .parse(readJson(createdPathsFile(location.stateDir)))
    .map((name) => path.resolve(location.root, name));
  const created = steps.filter(({ after }) => after !== null).map(({ file }) => path.dirname(file));
  const absent = [...new Set([...created, ...excludes].flatMap(ancestorsOf))].filter((each) => !existsSync(each));
  // The earlier tool kept no such list, but a folder with the prefix is deck's.
  const prefixed = steps
    .filter(({ after }) => after === null)
    .flatMap(({ file }) => ancestorsOf(path.dirname(file)).filter((dir) => dir.includes(`/skills/${PREFIX}`)));
  const made = [...new Set([...earlier, ...absent, ...prefixed])].sort((a, b) => b.length - a.length);
  writeCreatedPaths(location, made);
  return made;
}

function removeIfEmpty(made: string): boolean {
  if (isDirectory(made) && readdirSync(made).length === 0) rmdirSync(made);
  else if (isFile(made) && statSync(made).size === 0) rmSync(made);
  return !existsSync(made);
}
