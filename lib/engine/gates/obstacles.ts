import { mkdtempSync, rmSync, statfsSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { quote } from 'shlex';
import { SYMLINK } from '@/lib/engine/change/content';
import type { UnitContent } from '@/lib/engine/change/fingerprints';
import { gitCommand } from '@/lib/engine/change/working-copy';
import { missingScript, programsOf, wordsOf } from '@/lib/engine/packs/scripts';
import { ASK } from '@/lib/engine/packs/toggles';
import type { Toggles } from '@/lib/engine/toggles/resolve';
import type { UnitLocation, UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { worktreeOf } from '@/lib/engine/workspace/unit-locator';
import { type Environment, isOnPath, type Variables } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import {
  everyNameIn,
  exists,
  isDirectory,
  isFile,
  isInside,
  readFileEnd,
  readText,
  realPath,
} from '@/lib/system/files';
import { gitSync, splitRecords } from '@/lib/system/git';
import { globMatcher } from '@/lib/system/glob';
import { LIMITS } from '@/lib/system/limits';
import { collectProblem } from '@/lib/system/problems';
import { escapeRegExp, listOf } from '@/lib/system/words';
import type { Check, Obstacle } from './plan-schema';
import { withMentioned } from './script-digests';

/** Tells a gate's command which run and check it is, so that `deck bundle` can be a gate. */
export const RUNNING_CHECK = 'DECK_RUNNING_CHECK';

const NOT_FOUND = 127;

export const workingDir = (locator: UnitLocator, { repo }: Check): string =>
  (repo === null ? null : locator.of(repo).dir) ?? locator.root;

/** What on this machine keeps a planned check from running. Asked last, because an earlier gate may build the script. */
export function findObstacle(check: Check, locator: UnitLocator, inputs: readonly string[] = []): Obstacle | null {
  const location = check.repo === null ? null : locator.of(check.repo);
  if (location && location.dir === null)
    return { reason: `${location.name} has no path`, next: 'Give it a "path" in the descriptor.' };
  if (location?.checkout && !location.present) {
    const next = `Run "git sparse-checkout add ${quote(location.prefix)}" in ${location.checkout.top}.`;
    return { reason: `${location.name} is outside the sparse checkout`, next };
  }
  if (location && !location.present)
    return { reason: `${location.name} is not cloned here`, next: `Clone it to ${location.dir}.` };
  const cwd = workingDir(locator, check);
  const script = missingScript(check.command ?? '', cwd);
  return script
    ? { reason: `the script ${script} does not exist`, next: `Add it in ${cwd}, or correct the gate's command.` }
    : misplacedInput(check, locator, inputs);
}

export function sparseCheckoutObstacle({ name, prefix, checkout }: UnitLocation, absent: readonly string[]): Obstacle {
  const next = `Run "git sparse-checkout ${prefix ? `add ${quote(prefix)}` : 'disable'}" in ${checkout?.top}.`;
  return { reason: `the sparse checkout of ${name} leaves out ${listOf(absent, 3)}`, next };
}

/** The allowlist: no command is built while a chosen target is not a declared one, at any level. */
export function requireDeclaredTargets(toggles: Toggles, repos: readonly string[]): void {
  if (!toggles.catalog.toggles.has('target')) return;
  for (const repo of [null, ...repos]) {
    const setting = toggles.find('target', repo);
    const problem = setting && setting.value !== ASK ? toggles.problemWith('target', setting) : null;
    if (problem) throw new DeckError('refused', problem.message, problem.next, problem.source);
  }
}

/** A failure that says nothing of the code: the disk is full, or the shell did not find a program that the command names. */
export function faultOfMachine(command: string, exit: number, env: Environment): Obstacle | null {
  const { bavail, bsize } = statfsSync(isDirectory(env.cwd) ? env.cwd : '/');
  if (bavail * bsize < LIMITS.fullDiskBytes)
    return { reason: 'the disk is full', next: `Make room on the disk of ${env.cwd}, then run the gates again.` };
  const missing = exit === NOT_FOUND && programsOf(command).find((program) => !isOnPath(program, env));
  return missing ? { reason: `${missing} is not installed`, next: `Install ${missing}, and put it on PATH.` } : null;
}

const registeredDir = ({ checkout, prefix, dir }: UnitLocation): string =>
  checkout ? path.join(checkout.registeredTop, prefix) : (dir ?? '');

/**
 * A path such as `../schema` leads to the registered checkout, also when the task's work is in a worktree of it. A pass
 * would then be about other code than its result says.
 */
export function misplacedInput(
  { repo, command, reports }: Check & { reports?: string[] | undefined },
  locator: UnitLocator,
  inputs: readonly string[],
): Obstacle | null {
  const own = repo === null ? null : locator.of(repo);
  // From a worktree, a relative path can also lead to another task's.
  const moved = inputs
    .map((name) => locator.of(name))
    .filter((location) => worktreeOf(location) || (own && worktreeOf(own)));
  if (moved.length === 0) return null;
  const cwd = own?.dir ?? locator.root;
  // A report of an earlier run is full of that run's folders.
  const isReport = globMatcher(reports ?? []);
  const scripts = wordsOf(command ?? '')
    .filter((word) => !isReport(path.normalize(word)))
    .map((word) => path.resolve(cwd, word))
    .filter(isFile)
    .flatMap((file) => withMentioned(file));
  const text = [command, ...scripts.map((file) => collectProblem([], () => readText(file)))].join('\n');

  for (const location of moved) {
    const { name, dir } = location;
    const registered = registeredDir(location);
    const relative = path.relative(own ? registeredDir(own) : cwd, registered);
    const rest = text.replaceAll(dir ?? '', '');
    const mentions = (given: string): boolean => new RegExp(`(?<![\\w.-])${escapeRegExp(given)}(?![\\w.-])`).test(rest);
    const byRelative = path.resolve(cwd, relative);
    const usesGivenPath = rest !== text || /\bdeck path\b/.test(text);
    const canMiss = relative !== '' && !usesGivenPath && exists(byRelative) && realPath(byRelative) !== dir;
    const isListed = own === null && /(?:^|\s)(?:\.\/)?\*\/|\bfind \.?\s/.test(rest);
    const isRelative =
      canMiss &&
      !locator.isStage &&
      (mentions(relative) || isListed || (own !== null && pointsTo(locator, cwd, relative, realPath(byRelative))));
    const isAbsolute =
      worktreeOf(location) !== null &&
      (locator.isStage || location.checkout?.top !== locator.root) &&
      mentions(registered);
    if (!isRelative && !isAbsolute) continue;
    const wrongDir = isAbsolute ? registered : byRelative;
    return {
      reason: `it would read ${name} in ${wrongDir}, while this run has it in ${dir}`,
      next: `Have the gate find it through \${repos.${name}.path}.`,
    };
  }
  return null;
}

/** Whether a unit's files hold a path, or one of its links leads into a folder. */
function pointsTo({ vars }: UnitLocator, cwd: string, relative: string, dir: string): boolean {
  const search = [
    'grep',
    '--untracked',
    '-IqE',
    '-e',
    `${escapeRegExp(relative)}([^[:alnum:]_.-]|$)`,
    '--',
    '.',
    ':!*.md',
  ];
  if (gitSync(search, { cwd, vars }) !== null) return true;
  const list = (...flags: string[]): string[] =>
    splitRecords(gitSync(['ls-files', '-z', ...flags], { cwd, vars }) ?? '');
  const tracked = list('--stage').flatMap((entry) =>
    entry.startsWith(SYMLINK) ? entry.slice(entry.indexOf('\t') + 1) : [],
  );
  // A package manager links a neighbour from an ignored folder, one or two levels down.
  const below = (folder: string): string[] =>
    isDirectory(folder) ? everyNameIn(folder).map((name) => path.join(folder, name)) : [];
  const ignored = list('--others', '--ignored', '--exclude-standard', '--directory').map((name) =>
    path.join(cwd, name),
  );
  const installed = ignored
    .flatMap(below)
    .flatMap((each) => (path.basename(each).startsWith('@') ? below(each) : each));
  return [...tracked.map((name) => path.join(cwd, name)), ...ignored, ...installed].some((file) =>
    isInside(dir, realPath(file)),
  );
}

const LISTS_FILES = /^cmd_name (?:grep|ls-files|ls-tree|diff|diff-index|diff-files|archive) /m;
const PATHS_NAMED = 10;

/**
 * A file that is not added yet counts as content, and a gate that gets its files from git passes without seeing it.
 * So while there is such a file, git's own trace tells which gates do that.
 */
export class GitTrace {
  readonly vars: Variables = {};
  private readonly file: string | undefined;

  constructor(
    private readonly locator: UnitLocator,
    units: ReadonlyMap<string, UnitContent>,
  ) {
    if ([...units.values()].every(({ untracked }) => untracked.length === 0)) return;
    this.file = path.join(mkdtempSync(path.join(tmpdir(), 'deck-trace-')), 'git');
    this.vars = { GIT_TRACE2: this.file, GIT_TRACE2_BRIEF: '1' };
  }

  get position(): number {
    return (this.file && statSync(this.file, { throwIfNoEntry: false })?.size) || 0;
  }

  /** What git has left out of its answers about these units, since a position. */
  unseenSince(position: number, units: ReadonlyMap<string, UnitContent>, names: readonly string[]): Obstacle | null {
    if (!this.file || this.position === position) return null;
    const { text } = readFileEnd(this.file, this.position - position);
    if (!LISTS_FILES.test(text)) return null;
    for (const name of names) {
      const { dir, checkout } = this.locator.of(name);
      const untracked = units.get(name)?.untracked ?? [];
      if (untracked.length === 0 || !dir || !text.includes(`worktree ${checkout?.top}\n`)) continue;
      return {
        reason: `it asks git for the files of ${name}, and git does not track ${listOf(untracked, 3)} yet`,
        next: `Run "${gitCommand(dir, ['add', '--', ...untracked.slice(0, PATHS_NAMED)])}", then the gates again.`,
      };
    }
    return null;
  }

  close(): void {
    if (this.file) rmSync(path.dirname(this.file), { recursive: true, force: true });
  }
}
