import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { quote } from 'shlex';
import type { Knowledge } from '@/lib/engine/knowledge';
import { readTaskWindow } from '@/lib/engine/workspace/task-window';
import { type Environment, resolvePath, userHome } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { foldersIn, isDirectory, isInside, namesIn, realPath } from '@/lib/system/files';
import { jsonLines } from '@/lib/system/json-lines';
import { LIMITS } from '@/lib/system/limits';
import { listOf } from '@/lib/system/words';

/** One session of Claude Code. Stream its files with `jsonLines`. */
export interface Transcript {
  session: string;
  file: string;
  /** When it was last written to, in milliseconds. */
  changed: number;
}

const PROJECT_NAME_LENGTH = 200;
const LINES_TO_FIRST_FOLDER = 50;

const projectsDir = (env: Environment): string =>
  path.join(resolvePath(env, env.cwd, env.vars.CLAUDE_CONFIG_DIR || path.join(userHome(env), '.claude')), 'projects');

/** The host's name for a working folder. A longer one goes on with a hash. */
export const projectName = (dir: string): string => dir.replace(/[^a-zA-Z0-9]/g, '-').slice(0, PROJECT_NAME_LENGTH);

/** Newest first: those of sessions that began in or below these folders, or of every project. */
export function findTranscripts(env: Environment, folders: readonly string[] | 'any'): Transcript[] {
  const top = projectsDir(env);
  const real = folders === 'any' ? null : folders.map(realPath);
  const mayBeOurs = (project: string): boolean =>
    real?.map(projectName).some((name) => `${project}-`.startsWith(`${name}-`.slice(0, PROJECT_NAME_LENGTH))) ?? true;
  return foldersIn(top)
    .filter(mayBeOurs)
    .flatMap((project) => transcriptsIn(path.join(top, project)))
    .filter(({ file }) => !real || beganIn(file, real))
    .sort((a, b) => b.changed - a.changed);
}

function transcriptsIn(dir: string): Transcript[] {
  return namesIn(dir).flatMap((name) => {
    const file = path.join(dir, name);
    const stats = name.endsWith('.jsonl') ? statSync(file, { throwIfNoEntry: false }) : undefined;
    return stats?.isFile() ? [{ session: path.basename(name, '.jsonl'), file, changed: stats.mtimeMs }] : [];
  });
}

/** Names collide: `shop/old` and `shop-old` are one. The transcript itself says which it was. */
function beganIn(file: string, folders: readonly string[]): boolean {
  let lines = 0;
  for (const entry of jsonLines(file)) {
    const cwd = entry?.cwd;
    if (typeof cwd === 'string') return folders.some((dir) => isInside(dir, cwd));
    if (++lines === LINES_TO_FIRST_FOLDER) break;
  }
  return true;
}

/** The session's own file, then its subagents', at any depth. */
export function filesOf({ file, session }: Transcript): string[] {
  const dir = path.join(path.dirname(file), session, 'subagents');
  const nested = isDirectory(dir) ? readdirSync(dir, { recursive: true, encoding: 'utf8' }) : [];
  const files = nested.filter((name) => name.endsWith('.jsonl')).map((name) => path.join(dir, name));
  return [file, ...files.filter((each) => !isDirectory(each)).sort()];
}

/** The session that this process runs in. */
const currentSession = ({ vars }: Environment): string | undefined =>
  vars.CLAUDE_CODE_SESSION_ID || vars.CLAUDE_SESSION_ID || undefined;

interface SessionChoice {
  session?: string | undefined;
  all_sessions: boolean;
  any_project: boolean;
}

/** The ids are unique, so these are looked for in every project: a worktree may lie anywhere. */
export function transcriptsOf({ env }: Knowledge, sessions: readonly string[]): Transcript[] {
  return sessions.length === 0 ? [] : findTranscripts(env, 'any').filter(({ session }) => sessions.includes(session));
}

/** The session named; else the newest 50, if asked for; else the task's holders; else the caller's own; else the newest. */
export function chooseTranscripts(
  knowledge: Knowledge,
  choice: SessionChoice,
  holders: readonly string[],
): Transcript[] {
  const { env } = knowledge;
  const implied = holders.length > 0 ? holders : [currentSession(env) ?? []].flat();
  const named = choice.session ? [choice.session] : choice.all_sessions ? [] : implied;
  const found = named.length > 0 ? transcriptsOf(knowledge, named) : newestTranscripts(knowledge, choice);
  if (found.length > 0) return found;
  const whose = named.length > 0 ? `session ${listOf(named)}` : choice.any_project ? 'any project' : 'this workspace';
  const wider = named.length > 0 ? '--all-sessions' : '--any-project';
  throw new DeckError(
    'not_found',
    `The cost is unknown: ${projectsDir(env)} holds no transcript of ${whose}.`,
    `Claude Code keeps them for 30 days. Set CLAUDE_CONFIG_DIR if they are elsewhere, or try ${wider}.`,
  );
}

function newestTranscripts(
  { env, workspace, warnings }: Knowledge,
  { all_sessions, any_project }: SessionChoice,
): Transcript[] {
  const folders = [workspace.root, ...[...workspace.repos.values()].flatMap(({ dir }) => dir ?? [])];
  const found = findTranscripts(env, any_project ? 'any' : folders);
  if (all_sessions && found.length > LIMITS.costSessions) {
    const message = `Only the newest ${LIMITS.costSessions} of ${found.length} sessions were read.`;
    warnings.push({ message, next: 'Name an older one with --session.' });
  }
  return found.slice(0, all_sessions ? LIMITS.costSessions : 1);
}

/** Both ends count. Null is no end. */
export interface TimeWindow {
  since: Date | null;
  until: Date | null;
  /** In words. */
  label: string;
}

/** Something without a time is only in the window that has no ends. */
export const isWithin = ({ since, until }: TimeWindow, at: number): boolean =>
  (!since || at >= since.getTime()) && (!until || at <= until.getTime());

export function windowBetween(since: Date | null, until: Date | null): TimeWindow {
  if (since && until && since > until)
    throw new DeckError('invalid_input', 'The window ends before it begins.', 'Swap --since and --until.');
  const ends = [since && `from ${since.toISOString()}`, until && `until ${until.toISOString()}`];
  return { since, until, label: ends.filter(Boolean).join(' ') || 'the whole session' };
}

/** From the first mount to the last unmount, else to the last gate run, else to now. `sessions` held its mount. */
export function windowOfTask(
  stateDir: string,
  task: string,
  lastRun: string | undefined,
): TimeWindow & { sessions: string[] } {
  const { started, ended, sessions = [] } = readTaskWindow(stateDir, task) ?? {};
  if (!started) {
    const next = `Begin a task with "deck mount --task ${quote(task)}". For earlier work, give --since and --until in place of --task.`;
    throw new DeckError('not_found', `The cost of ${task} is unknown: it was never mounted on this machine.`, next);
  }
  const since = new Date(started);
  const later = (time: string | null | undefined): Date | null =>
    time && new Date(time) >= since ? new Date(time) : null;
  const until = later(ended) ?? later(lastRun);
  const end = until ? `its last ${later(ended) ? 'unmount' : 'gate run'} (${until.toISOString()})` : 'now';
  const label = `${task}, from its first mount (${since.toISOString()}) to ${end}`;
  return { since, until, label, sessions: sessions.filter((id) => id !== 'terminal') };
}
