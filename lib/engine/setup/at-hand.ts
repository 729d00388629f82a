import * as z from 'zod';
import { allCheckouts } from '@/lib/engine/change/all-checkouts';
import { taskOfCheckout } from '@/lib/engine/change/current-task';
import { History } from '@/lib/engine/change/history';
import { declaredBaseOf, findTeamBase, readRefs } from '@/lib/engine/change/refs';
import { TaskNames } from '@/lib/engine/change/task-names';
import type { Knowledge } from '@/lib/engine/knowledge';
import { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { unique } from '@/lib/system/words';

export const atHandSchema = z.object({ task: z.string(), branches: z.array(z.string()), repos: z.array(z.string()) });
export type AtHand = z.infer<typeof atHandSchema>;

/** The tasks whose work is checked out: on a branch, or in unpushed commits of a base that name one. */
export async function tasksAtHand(knowledge: Knowledge, known: readonly string[]): Promise<AtHand[]> {
  const { workspace, env } = knowledge;
  const [locator, names] = [new UnitLocator(workspace), new TaskNames(known)];
  const looks = allCheckouts(knowledge).map(async (checkout) => {
    const repos = locator
      .all()
      .filter((location) => location.checkout?.commonDir === checkout.commonDir)
      .map(({ name }) => name);
    if (repos.length === 0) return [];
    const history = new History(checkout, env.vars);
    const unpushed = async (): Promise<string | null | undefined> => {
      const refs = await readRefs(history);
      const [base, tip] = [findTeamBase(refs, declaredBaseOf(workspace, repos)), refs.copies[0]?.head];
      const commits = base && tip && tip !== base.tip ? (await history.ownCommits([tip], base.tip))(tip) : [];
      return commits.map(({ message }) => names.ofMessage(message)).find(Boolean);
    };
    const task = (await taskOfCheckout(knowledge, locator, checkout, names))?.task ?? (await unpushed());
    return task ? [{ task, branch: (await history.branch()) ?? 'a detached head', repos }] : [];
  });
  const found = (await Promise.all(looks)).flat();
  return unique(found.map(({ task }) => task)).map((task) => {
    const own = found.filter((each) => each.task === task);
    return { task, branches: unique(own.map(({ branch }) => branch)), repos: own.flatMap(({ repos }) => repos) };
  });
}
