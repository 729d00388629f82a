import { capitalize } from '@/lib/system/words';

/** The groups of the reference, by the first part of a path. A part that none names is a group of its own. */
export const GROUPS: Record<string, readonly string[]> = {
  Verdicts: ['bundles', 'badges', 'shares'],
  Runs: ['runs', 'evidence', 'gates', 'metrics', 'cost'],
  Board: ['board', 'tasks'],
  Consultations: ['questions', 'inbox', 'settled', 'facts', 'constraints', 'stages'],
  Advisors: ['executors', 'advice', 'proposals'],
  Toggles: ['toggles', 'choices', 'profiles'],
  Workspace: ['workspace', 'repos', 'impact', 'order', 'graph', 'edges', 'scopes', 'targets', 'doctor', 'search'],
  Packs: ['packs', 'pack-review', 'pack-sources', 'schemas'],
  Notifications: ['channels', 'deliveries', 'events'],
  People: ['people', 'account', 'tokens', 'login'],
  Server: ['health', 'openapi.json', 'activity', 'operations', 'collection'],
};

export function groupOf(path: string): string {
  const [, first = ''] = path.split('/');
  const group = Object.keys(GROUPS).find((name) => GROUPS[name]?.includes(first));
  return group ?? capitalize(first.replaceAll('-', ' '));
}

/** Fields that mean the same in every request. A schema's own description comes first. */
export const FIELD_WORDS: Record<string, string> = {
  before: 'Where to go on from, as the reply before gave it.',
  dry_run: 'Say what would happen, and change nothing.',
  force: 'Go ahead although it is refused. For a lead, with `why`.',
  freshness: '`live` waits for every source. `recent` reuses a young answer, as a page does.',
  limit: 'The most that one reply holds.',
  page: 'From 1.',
  seen: 'The version or revision that you read. With it, a later change is never replaced unseen.',
  who: 'On whose behalf. The actor is always the credential.',
  yes: 'Confirms it, where the command needs `--yes`.',
};

/** By status. */
export const PROBLEM_WORDS = {
  400: '`invalid_input`: a field, a parameter or the path is wrong.',
  401: '`unauthenticated`: no token, or one that is unknown, revoked or expired.',
  403: '`forbidden`: the role, the `Host` or the `Origin`.',
  404: '`not_found`.',
  409: '`conflict` or `refused`: the present state does not allow it.',
  413: '`limit`: the body is too large, has too many values, or is nested too deep.',
  500: '`invalid_file` or `no_workspace` on the server; `internal` for a bug.',
  503: '`unavailable`: git, the disk, the database or an outside service.',
} as const;
