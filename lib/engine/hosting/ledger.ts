import path from 'node:path';
import * as z from 'zod';
import { DeckError } from '@/lib/system/errors';
import { readJson, writeText } from '@/lib/system/files';
import { type Problem, problemSchema } from '@/lib/system/problems';

export const authorSchema = z.object({ name: z.string(), email: z.string() });
export type Author = z.infer<typeof authorSchema>;

export const troubleSchema = problemSchema.extend({
  kind: z.enum(['no_upstream', 'unreachable', 'rejected', 'conflict', 'rewritten', 'by_hand', 'git']),
});
export type Trouble = z.infer<typeof troubleSchema>;

/** Edits that are not in force, on a branch of their own. */
export const asideSchema = z.object({
  branch: z.string(),
  why: z.enum(['proposed', 'set_aside', 'interrupted']),
  title: z.string(),
  author: authorSchema,
  at: z.string(),
  /** `unsent` is only in the clone. `pushed` has no pull request. `gone` has left the remote. */
  state: z.enum(['unsent', 'pushed', 'open', 'merged', 'closed', 'gone']),
  pull: z.object({ number: z.number(), url: z.string() }).nullable(),
  /** Why it has got no further. */
  problem: problemSchema.nullable(),
});
export type Aside = z.infer<typeof asideSchema>;

export const isUndecided = ({ state }: Aside): boolean => ['unsent', 'pushed', 'open'].includes(state);

/** An edit from its first write until it is a commit, so that the next server can finish it. */
const openEditSchema = z.object({
  author: authorSchema,
  message: z.string(),
  /** The branch that it gets, if it needs one. */
  branch: z.string(),
  /** Uncommitted before it began, and so no part of it. */
  strays: z.array(z.string()),
  /** `interrupted` until the operation has ended. */
  fate: z.enum(['interrupted', 'proposed', 'direct']),
});

const ledgerSchema = z.object({
  fetched_at: z.string().nullable().default(null),
  tried_at: z.string().nullable().default(null),
  trouble: troubleSchema.nullable().default(null),
  aside: z.array(asideSchema).default([]),
  open_edit: openEditSchema.nullable().default(null),
});

/** What a team server knows of its clone beyond what git holds. Only the holder of the clone's lock writes it. */
export type Ledger = z.infer<typeof ledgerSchema>;

/** What became of one call's edit. */
export interface Delivery {
  /** `waiting` is in force on the server, and not yet on the remote. `proposed` is not in force. */
  state: 'pushed' | 'waiting' | 'proposed';
  commit: string;
  /** Of the pull request. */
  url: string | null;
  /** What its author has to be told. */
  notice: Problem | null;
}

export const ledgerFile = (stateDir: string): string => path.join(stateDir, 'collection.json');

export function readLedger(stateDir: string): Ledger {
  const file = ledgerFile(stateDir);
  const read = ledgerSchema.safeParse(readJson(file) ?? {});
  if (read.success) return read.data;
  const next = 'Move it away. It holds no edit: those are commits and branches in the clone.';
  throw new DeckError('invalid_file', 'This is not a record that this deck wrote.', next, { file });
}

export const writeLedger = (stateDir: string, ledger: Ledger): Promise<void> =>
  writeText(ledgerFile(stateDir), `${JSON.stringify(ledger, null, 2)}\n`);
