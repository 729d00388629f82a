import path from 'node:path';
import { listOf } from '@/lib/system/words';
import { type KeyPath, valueAt } from '@/lib/system/yaml-read';
import { ACCESS_WORDINGS } from './access-wordings';
import type { About, Act } from './act';
import { ADVISOR_WORDINGS } from './advisor-wordings';
import { ASK_WORDINGS } from './ask-wordings';
import { MOUNT_WORDINGS } from './mount-wordings';
import { NOTIFICATION_WORDINGS } from './notification-wordings';

/** An act as a wording reads it. A failed one has only its intent's detail, so any of it may be empty. */
export interface Reading extends Pick<Act, 'subject' | 'task'> {
  /** A value of the detail as text, a list in words; else empty. */
  get(...keys: KeyPath): string;
}

export interface Wording {
  /** As in "tried to waive", and as in "Ada waived". */
  verb: [base: string, past: string];
  object(act: Reading): string;
  about?(act: Reading): About | null;
}

export function readingOf({ subject, task, detail }: Pick<Act, 'subject' | 'task' | 'detail'>): Reading {
  const get = (...keys: KeyPath): string => {
    const values = [valueAt(detail, keys)].flat();
    return listOf(
      values.flatMap((value) =>
        typeof value === 'string' || typeof value === 'number' || value === true ? [String(value)] : [],
      ),
    );
  };
  return { subject, task, get };
}

/** A clause that is left out when its value is. */
const clause = (lead: string, value: string | null, tail = ''): string => (value ? `${lead}${value}${tail}` : '');
const its =
  (kind: About['kind']) =>
  ({ subject }: Reading): About => ({ kind, id: subject });
const bundle = ({ task }: Reading): About | null => (task ? { kind: 'bundle', id: task } : null);
const task = ({ task }: Reading): About | null => (task ? { kind: 'task', id: task } : null);
const scope = ({ subject }: Reading): About => ({ kind: 'scope', id: path.posix.basename(subject) });
const subject =
  (lead: string) =>
  (act: Reading): string =>
    `${lead} ${act.subject}`;

const RUN_ENDS: Record<string, string> = {
  passed: 'the run passed',
  failed: 'the run failed',
  blocked: 'a gate could not run',
  stale: 'the code changed meanwhile',
  empty: 'nothing ran',
  interrupted: 'the run was interrupted',
};

const gatesRun = (get: Reading['get']): string =>
  clause('only ', get('only')) || (get('stale') ? 'the stale gates' : 'the gates');

const edge = ({ subject: from, get }: Reading): string =>
  (get('couple') ? `the coupling of ${from} and ${get('to')}` : `the edge ${from} → ${get('to')}`) +
  clause(', in place of ', get('replaced'));

const POSTED: Wording = {
  verb: ['post', 'posted'],
  object: ({ subject: task }) => `the verdict of ${task} on GitHub`,
  about: bundle,
};

/** One entry for each audited operation, by its name. */
export const WORDINGS: Record<string, Wording> = {
  ...ASK_WORDINGS,
  ...MOUNT_WORDINGS,
  ...ADVISOR_WORDINGS,
  ...NOTIFICATION_WORDINGS,
  'workspace.adopt': {
    verb: ['set', 'set'],
    object: ({ subject }) => `up the workspace, with its collection in ${subject}`,
  },
  'gates.add': { verb: ['add', 'added'], object: ({ get }) => (get('id') ? `the gate ${get('id')}` : 'a gate') },
  'gates.change': { verb: ['change', 'changed'], object: subject('the gate') },
  'gates.remove': { verb: ['remove', 'removed'], object: subject('the gate') },
  'state.restore': { verb: ['restore', 'restored'], object: ({ subject }) => `the backup of ${subject}` },
  'state.remove_logs': {
    verb: ['remove', 'removed'],
    object: ({ get, subject }) => `${get('logs') || 'the logs'} older than ${subject}`,
  },
  'gates.run': {
    verb: ['run', 'ran'],
    object: ({ subject: task, get }) =>
      `${gatesRun(get)} for ${task}${clause(' at the level ', get('level'))}${clause('; ', RUN_ENDS[get('status')] ?? '')}`,
    about: (act) => (act.get('run') ? { kind: 'run', id: act.get('run') } : bundle(act)),
  },
  'bundles.github': POSTED,
  'pulls.post': POSTED,
  'board.new': {
    verb: ['add', 'added'],
    object: (act) => `the task${clause(' ', act.task)} “${act.subject}”${clause(' to ', act.get('board'))}`,
    about: task,
  },
  'board.claim': {
    verb: ['claim', 'claimed'],
    object: ({ subject: id, get }) =>
      `${id}${get('already') && ' again'}${clause(', taking it from ', get('taken_from'))}`,
    about: task,
  },
  'board.claim_next': {
    verb: ['claim', 'claimed'],
    object: (act) => `${clause('', act.task, ', ')}${act.subject}`,
    about: task,
  },
  'board.release': {
    verb: ['release', 'released'],
    object: ({ subject: id, get }) => `${id}${get('forced') && clause(', which ', get('released'), ' held')}`,
    about: task,
  },
  'board.accept': {
    verb: ['mark', 'marked'],
    object: ({ subject: id, get }) =>
      `${clause('“', get('criterion'), '”') || 'a criterion'} of ${id} as ${get('withdraw') && 'no longer '}accepted`,
    about: task,
  },
  'board.no_change': {
    verb: ['mark', 'marked'],
    object: (act) =>
      `${act.subject} as ${act.get('reason') ? 'needing no change' : 'open to change again'} for ${act.task}`,
    about: bundle,
  },
  'board.done': {
    verb: ['close', 'closed'],
    object: ({ subject: id, get }) =>
      `${id}${get('already') && ', which was done already'}${get('forced') && ' while it was not ready'}`,
    about: bundle,
  },
  'bundles.publish': {
    verb: ['publish', 'published'],
    object: (act) => `the bundle of ${act.task}${act.get('number') ? ` as revision ${act.get('number')}` : ''}`,
    about: bundle,
  },
  'bundles.waive': {
    verb: ['waive', 'waived'],
    object: (act) => `the blocker “${act.subject}” of ${act.task}`,
    about: bundle,
  },
  'bundles.withdraw_waiver': {
    verb: ['withdraw', 'withdrew'],
    object: (act) => `the waiver of “${act.subject}” for ${act.task}`,
    about: bundle,
  },
  'shares.create': {
    verb: ['share', 'shared'],
    object: ({ subject: id, get }) => `the bundle of ${id} by a link${clause(', for “', get('note'), '”')}`,
    about: bundle,
  },
  'shares.revoke': {
    verb: ['revoke', 'revoked'],
    object: ({ subject: id, task }) => `the share link ${id}${clause(' to the bundle of ', task)}`,
    about: bundle,
  },
  'badges.link': { verb: ['take', 'took'], object: subject('a public link to the badge of'), about: bundle },
  'badges.unlink': { verb: ['revoke', 'revoked'], object: subject('the public link to the badge of'), about: bundle },
  'toggles.set': {
    verb: ['set', 'set'],
    object: ({ subject: id, get }) =>
      `${id}${clause(' to ', get('after', 'value'))}${clause(' at ', get('layer'))}${clause('; it was ', get('before', 'value'))}`,
    about: its('toggle'),
  },
  'toggles.unset': {
    verb: ['withdraw', 'withdrew'],
    object: ({ subject: id, get }) =>
      `the value${clause(' ', get('before', 'value'))} of ${id}${clause(' at ', get('layer'))}`,
    about: its('toggle'),
  },
  'edges.add': { verb: ['add', 'added'], object: edge, about: its('repo') },
  'edges.add_all': { verb: ['add', 'added'], object: ({ get }) => `the edges${clause(' ', get('edges'))}` },
  'edges.remove': { verb: ['remove', 'removed'], object: edge, about: its('repo') },
  'scope.new': {
    verb: ['create', 'created'],
    object: (act) => `the scope ${act.subject}${clause(' with ', act.get('repos'))}`,
    about: scope,
  },
  'scope.add_repos': {
    verb: ['add', 'added'],
    object: (act) => `${act.get('repos')} to the scope ${act.subject}`,
    about: scope,
  },
  'pack.new': { verb: ['scaffold', 'scaffolded'], object: subject('a pack at'), about: its('packs') },
  'pack.adopt': {
    verb: ['adopt', 'adopted'],
    object: ({ subject: into }) => `agents' instruction files into ${into}`,
    about: its('packs'),
  },
  'state.store_earlier': { verb: ['import', 'imported'], object: (act) => `${act.subject} from the earlier deck` },
  'pack.add': {
    verb: ['vendor', 'vendored'],
    object: ({ subject: dir, get }) => `${clause('', get('taken'), ' ')}from ${get('source')} into the pack at ${dir}`,
    about: its('packs'),
  },
  'pack.update': {
    verb: ['update', 'updated'],
    object: ({ subject: dir, get }) => `${get('taken') || 'what is vendored'} in the pack at ${dir}`,
    about: its('packs'),
  },
  'collection.set_aside': {
    verb: ['set aside', 'set aside'],
    object: ({ get }) => `what the team server could not push${clause(', on the branch ', get('branch'))}`,
  },
  'workspace.import': {
    verb: ['import', 'imported'],
    object: ({ get }) => `${get('repos') || 'the repositories on disk'} into the descriptor`,
    about: its('graph'),
  },
  'workspace.init': { verb: ['initialise', 'initialised'], object: subject('the workspace at'), about: its('graph') },
  'workspace.setup': { verb: ['set up', 'set up'], object: subject('the workspace at'), about: its('graph') },
  ...ACCESS_WORDINGS,
};

/** The kind of an operation is the first part of its name, unless this table has a better word. */
const KINDS: Record<string, string> = {
  ask: 'questions',
  gates: 'runs',
  'bundles.waive': 'waivers',
  'bundles.withdraw_waiver': 'waivers',
  login: 'access',
  pack: 'packs',
  scope: 'scopes',
  token: 'access',
  account: 'access',
  people: 'access',
  share: 'access',
};

export function kindOf(operation: string): string {
  const [family = operation] = operation.split('.');
  return KINDS[[operation, family].find((key) => Object.hasOwn(KINDS, key)) ?? ''] ?? family;
}

/** For an operation with no entry, such as one that a newer deck recorded. */
export function fallbackFor(operation: string): Wording {
  const step = operation.replace(/[._]+/g, ' ');
  return { verb: ['use', 'used'], object: (act) => `“${step}” on ${act.subject}`, about: bundle };
}
