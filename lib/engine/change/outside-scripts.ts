import path from 'node:path';
import { realPath } from '@/lib/system/files';
import { baseName } from './checkout-branches';
import type { CheckoutChange } from './checkout-change';
import { TrialMerges } from './merge';
import type { WorkspaceReport } from './report';
import { gitCommand } from './working-copy';

/** Holds the scripts that gates ran from outside the units and the collection against the base of their repository. */
export async function scriptsAgainstBase(
  root: string,
  scripts: WorkspaceReport['scripts'],
  changeAt: (dir: string) => Promise<CheckoutChange | null>,
): Promise<Pick<WorkspaceReport, 'edited_scripts' | 'policy_problem'>> {
  const found: Awaited<ReturnType<typeof scriptsAgainstBase>> = { edited_scripts: {}, policy_problem: null };
  for (const [script, onDisk] of Object.entries(scripts)) {
    const file = realPath(path.join(root, script));
    const { history, teamBase: base, copy } = (await changeAt(path.dirname(file)).catch(() => null)) ?? {};
    if (!history || !base || !copy?.head) continue;
    const name = path.relative(history.checkout.top, file);
    const idAt = async (commit: string | null): Promise<string | undefined> =>
      (await new TrialMerges(history).list(commit ?? base.commit, name)).get(name)?.split(' ')[1];
    const [team, fork] = [await idAt(base.commit), await idAt(await history.mergeBase(base.commit, copy.head))];
    if (team === undefined || team === onDisk) continue;
    if (fork !== onDisk) found.edited_scripts[script] = team;
    else
      found.policy_problem = {
        message: `The team has changed ${script}, which a gate runs, and it is behind here.`,
        next: `Run: ${gitCommand(copy.top, ['merge', '--no-edit', baseName(base)])}`,
      };
  }
  return found;
}
