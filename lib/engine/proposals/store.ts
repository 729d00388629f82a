import { existsSync } from 'node:fs';
import path from 'node:path';
import { DeckError } from '@/lib/system/errors';
import { namesIn, withLock, writeText } from '@/lib/system/files';
import { readJson } from '@/lib/system/json';
import { stampOf } from '@/lib/system/names';
import { type Proposal, proposalSchema } from './drafts';

export const proposalsDir = (stateDir: string): string => path.join(stateDir, 'proposals');
export const proposalNames = (stateDir: string): string[] =>
  namesIn(proposalsDir(stateDir)).filter((name) => name.endsWith('.json'));

export function readProposal(file: string): Proposal {
  const data = readJson(file);
  if (data === undefined)
    throw new DeckError('not_found', 'There is no such proposal.', '"deck propose list" names them.', { file });
  const parsed = proposalSchema.safeParse(data);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const message = `This is no proposal: "${issue?.path.join('.')}" is wrong (${issue?.message}).`;
  throw new DeckError('invalid_file', message, 'Correct it, or draft it again.', { file });
}

/** Returns its file. Two of one second both stay. */
export function keepProposal(stateDir: string, proposal: Proposal): Promise<string> {
  const dir = proposalsDir(stateDir);
  const stem = `${proposal.kind}-${stampOf(proposal.at)}`;
  return withLock(dir, async () => {
    let file = path.join(dir, `${stem}.json`);
    for (let count = 2; existsSync(file); count++) file = path.join(dir, `${stem}-${count}.json`);
    await writeText(file, `${JSON.stringify(proposal, null, 2)}\n`, { mode: 0o600 });
    return file;
  });
}
