import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { type Environment, resolvePath, userHome } from '@/lib/system/environment';
import { foldersIn, isDirectory, isInside, namesIn, realPath } from '@/lib/system/files';
import { jsonLines } from '@/lib/system/json-lines';

/** One session of Claude Code. Stream its files with `jsonLines`. */
export interface Transcript {
  session: string;
  file: string;
  /** When it was last written to, in milliseconds. */
  changed: number;
}

const PROJECT_NAME_LENGTH = 200;
const LINES_TO_FIRST_FOLDER = 50;

export const projectsDir = (env: Environment): string =>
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
export const currentSession = ({ vars }: Environment): string | undefined =>
  vars.CLAUDE_CODE_SESSION_ID || vars.CLAUDE_SESSION_ID || undefined;
