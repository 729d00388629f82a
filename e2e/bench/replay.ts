// The part of check-changes.mjs that uses the engine, as a task's report does.
import { changeSetOf, editedFile, FileComparer, type FilePair } from '@/lib/engine/change/change-set';
import { History } from '@/lib/engine/change/history';
import { TrialMerges } from '@/lib/engine/change/trial-merges';
import type { ChangeSet, EditedFile } from '@/lib/engine/check-changes/change-set';
import { findCheckChanges } from '@/lib/engine/check-changes/find';
import { type CheckChange, isBlocking } from '@/lib/engine/check-changes/schema';
import { patternsOf } from '@/lib/engine/packs/patterns';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import type { Variables } from '@/lib/system/environment';
import { unique } from '@/lib/system/words';

async function changesOf(
  history: History,
  parent: string,
  commit: string,
  gates: ChangeSet['gates'],
): Promise<CheckChange[]> {
  const [before, after] = await Promise.all([parent, commit].map((each) => new TrialMerges(history).list(each)));
  const differing = unique([...(before?.keys() ?? []), ...(after?.keys() ?? [])])
    .map((path): FilePair => ({ path, before: before?.get(path), after: after?.get(path) }))
    .filter((pair) => pair.before !== pair.after);
  const comparer = new FileComparer(history);
  const pairs = await comparer.withRenames(differing);
  const files: EditedFile[] = [];
  for await (const file of comparer.compare(pairs)) files.push(editedFile(file));
  return (await findCheckChanges(changeSetOf(history, commit, pairs, { files, gates }), patternsOf([], []))).changes;
}

export async function replay(dir: string, count: number, gates: ChangeSet['gates'], vars: Variables): Promise<void> {
  const checkout = findCheckout(dir);
  if (!checkout) throw new Error(`${dir} is no clone.`);
  const history = new History(checkout, vars);
  const log = await history.git(['log', '--first-parent', '--min-parents=1', `-${count}`, '--format=%H%x09%P%x09%s']);
  const commits = log.trim().split('\n');
  let [blocked, noted] = [0, 0];
  for (const [commit = '', parents = '', subject] of commits.map((line) => line.split('\t'))) {
    const changes = await changesOf(history, parents.split(' ')[0] ?? '', commit, gates);
    const blocking = changes.filter(isBlocking);
    if (blocking.length === 0) {
      noted += Math.sign(changes.length);
      continue;
    }
    blocked++;
    console.log(`${commit.slice(0, 8)} ${subject}`);
    for (const { kind, file, summary, lines } of blocking) {
      console.log(`  ${kind} ${file}: ${summary}`);
      for (const { after, text } of lines.slice(0, 8))
        console.log(`    ${after === null ? '-' : '+'} ${text.slice(0, 140)}`);
    }
  }
  console.log(
    `\nOf ${commits.length} commits up to ${commits[0]?.slice(0, 8)}, ${blocked} block and ${noted} have only notes.`,
  );
}
