import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { Knowledge } from '@/lib/engine/knowledge';
import { DeckError } from '@/lib/system/errors';
import { isInside } from '@/lib/system/files';
import type { Change, Draft } from './change';
import { hashOf, isHash, markOf, modeOf, readBytes } from './disk';
import { trackedOf, unignoredOf } from './git-view';
import type { Blocked, FileEntry } from './manifest';
import type { Placement } from './offer';
import { excerptsOf, isBrief, isExcerpt, joined, withBriefs, withoutContent } from './pieces';
import { briefsOf } from './release';

export const mountedFileSchema = z.object({
  repo: z.string(),
  path: z.string(),
  pack: z.string().nullable(),
  /** `shared`: another task had placed it. `edited`: it was left as it is, with the edit. */
  outcome: z.enum(['placed', 'refreshed', 'unchanged', 'shared', 'edited', 'removed']),
});
export type MountedFile = z.infer<typeof mountedFileSchema>;

/** What a plan knows of the disk and of git. */
export interface Ground {
  change: Change;
  draft: Draft;
  tracked: ReadonlySet<string>;
  /** Why nothing new may be placed at a path; null when it is free. */
  obstacleAt(file: string, dir: string): string | null;
}

export async function groundFor({ env }: Knowledge, change: Change, draft: Draft, wanted: string[]): Promise<Ground> {
  const [tracked, unignored] = await Promise.all([
    trackedOf([...wanted, ...draft.files.keys(), ...draft.plugins.map(({ path }) => path)], env.vars),
    unignoredOf(wanted, env.vars),
  ]);
  const obstacleAt = (file: string, dir: string): string | null => {
    if (!isInside(dir, file)) return 'a link on its way leads out of the repository';
    if (tracked.has(file)) return 'git tracks a file of that name';
    if (unignored.has(file)) return `${unignored.get(file)} would keep it in git status`;
    const mark = markOf(file);
    return mark === null || isHash(mark) || mark === change.entryAt(file)?.hash
      ? null
      : 'a link or a folder is in its way';
  };
  return { change, draft, tracked, obstacleAt };
}

/** Decides about one file: to place, refresh, share or leave it. */
export function place({ change, draft, obstacleAt }: Ground, placement: Placement): MountedFile | Blocked {
  const file = placement.path;
  const { entry, content, mode } = render(change, draft, placement);
  const { kind, repo, source, pack } = entry;
  const known = change.entryAt(file);
  const mark = markOf(file);
  const sharers = change.sharing(file).filter((other) => other !== draft);
  const sources = (each: FileEntry): string[] => excerptsOf(each).map((excerpt) => excerpt.source);
  const rival = sharers.find(({ manifest }) => manifest.scope !== draft.manifest.scope)?.manifest.task;
  const why =
    obstacleAt(file, placement.destination.dir) ??
    (!known && mark !== null ? 'a file that deck did not place is there' : null) ??
    (known && rival && !isDeepStrictEqual(sources(known), sources(entry))
      ? `${rival} has it from another scope`
      : null);
  const isEdited = known && mark !== null && mark !== known.hash && mark !== entry.hash;
  const briefIn = (each: FileEntry | undefined): unknown => each?.pieces?.filter(isBrief) ?? [];
  const bringsBrief = draft.manifest.brief !== null && !isDeepStrictEqual(briefIn(known), briefIn(entry));
  if (bringsBrief && (isEdited || (why && placement.agent === 'claude'))) {
    const next = why ? 'Move it away, or mount without --brief.' : 'Run "deck save", or move it away.';
    throw new DeckError('refused', `The brief cannot go here: ${why ?? 'the file was edited'}.`, next, { file });
  }
  if (why) return { kind, repo, path: file, source, pack, why };

  const did = (outcome: MountedFile['outcome']): MountedFile => ({ repo, path: file, pack, outcome });
  const isMine = draft.files.has(file);
  change.record(draft, isEdited ? known : entry);
  if (isEdited) return did('edited');
  if (mark === entry.hash && (mode === undefined || (modeOf(file) & 0o100) === (mode & 0o100)))
    return did(isMine ? 'unchanged' : 'shared');
  change.write(file, mark, content, mode === undefined ? {} : { mode });
  return did(mark === null ? 'placed' : 'refreshed');
}

function render(
  change: Change,
  draft: Draft,
  placement: Placement,
): { entry: FileEntry; content: Buffer; mode?: number } {
  const base = { kind: placement.kind, repo: placement.destination.repo, path: placement.path };
  if ('source' in placement) {
    const { source, pack } = placement;
    const content = readBytes(source);
    const hash = hashOf(content);
    const entry = { ...base, source, mode: 'copy', hash, source_hash: hash, pack };
    return { entry, content, mode: modeOf(source) & 0o100 ? 0o755 : 0o644 };
  }
  const sharing = new Set([...change.sharing(placement.path), draft]);
  const holders = change.tasks.flatMap((task) => change.of(task) ?? []).filter((each) => sharing.has(each));
  const pieces = placement.takesBriefs ? withBriefs(placement.pieces, briefsOf(holders)) : placement.pieces;
  const content = Buffer.from(joined(pieces));
  const { source = null, source_hash = null, pack = null } = pieces.find(isExcerpt) ?? {};
  const kind = pieces.some(isBrief) ? 'file' : base.kind;
  const hash = hashOf(content);
  return {
    content,
    entry: { ...base, kind, source, mode: 'copy', hash, source_hash, pack, pieces: withoutContent(pieces) },
  };
}
