import { diffAddress } from '@/components/diffs/address';
import { showChanges, showPatches } from '@/lib/operations/diffs/show';
import { load } from '@/lib/server/page';
import { hrefs, type SearchParams } from '@/lib/text/hrefs';
import type { Reading } from './reading';

/** The diff of a bundle, or of one of its revisions, for a reader who is signed in. */
export async function loadDiff(task: string, query: SearchParams, revision?: number): Promise<Reading['diff']> {
  const input = { task, revision, since: diffAddress({ path: hrefs.bundle(task) }, query).since };
  return {
    changes: await load(showChanges, input),
    reader: { read: (files, whole) => load(showPatches, { ...input, files, whole }), hasWhole: true },
  };
}
