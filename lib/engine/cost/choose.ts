import type { Knowledge } from '@/lib/engine/knowledge';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { listOf } from '@/lib/system/words';
import { currentSession, findTranscripts, projectsDir, type Transcript } from './transcripts';

export interface Choice {
  session?: string | undefined;
  all_sessions: boolean;
  any_project: boolean;
}

/** The ids are unique, so these are looked for in every project: a worktree may lie anywhere. */
export function transcriptsOf({ env }: Knowledge, sessions: readonly string[]): Transcript[] {
  return sessions.length === 0 ? [] : findTranscripts(env, 'any').filter(({ session }) => sessions.includes(session));
}

/** The session named; else the newest 50, if asked for; else the task's holders; else the caller's own; else the newest. */
export function chooseTranscripts(knowledge: Knowledge, choice: Choice, holders: readonly string[]): Transcript[] {
  const { env } = knowledge;
  const implied = holders.length > 0 ? holders : [currentSession(env) ?? []].flat();
  const named = choice.session ? [choice.session] : choice.all_sessions ? [] : implied;
  const found = named.length > 0 ? transcriptsOf(knowledge, named) : newest(knowledge, choice);
  if (found.length > 0) return found;
  const whose = named.length > 0 ? `session ${listOf(named)}` : choice.any_project ? 'any project' : 'this workspace';
  const wider = named.length > 0 ? '--all-sessions' : '--any-project';
  throw new DeckError(
    'not_found',
    `The cost is unknown: ${projectsDir(env)} holds no transcript of ${whose}.`,
    `Claude Code keeps them for 30 days. Set CLAUDE_CONFIG_DIR if they are elsewhere, or try ${wider}.`,
  );
}

function newest({ env, workspace, warnings }: Knowledge, { all_sessions, any_project }: Choice): Transcript[] {
  const folders = [workspace.root, ...[...workspace.repos.values()].flatMap(({ dir }) => dir ?? [])];
  const found = findTranscripts(env, any_project ? 'any' : folders);
  if (all_sessions && found.length > LIMITS.costSessions) {
    const message = `Only the newest ${LIMITS.costSessions} of ${found.length} sessions were read.`;
    warnings.push({ message, next: 'Name an older one with --session.' });
  }
  return found.slice(0, all_sessions ? LIMITS.costSessions : 1);
}
