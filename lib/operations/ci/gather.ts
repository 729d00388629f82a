import path from 'node:path';
import pMap from 'p-map';
import * as z from 'zod';
import type { Bundle } from '@/lib/engine/bundles/schema';
import { declaredBaseOf } from '@/lib/engine/change/base';
import { inputUnits } from '@/lib/engine/change/gate-inputs';
import { takeBranch } from '@/lib/engine/ci/branches';
import { type Origin, originsOf } from '@/lib/engine/ci/urls';
import { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { requireRepo } from '@/lib/engine/workspace/workspace';
import { showBundle } from '@/lib/operations/bundles/show';
import { call } from '@/lib/operations/call';
import { DeckError } from '@/lib/system/errors';
import { isInside } from '@/lib/system/files';
import { globMatcher } from '@/lib/system/glob';
import { listOf } from '@/lib/system/words';
import { cloneAt, type Job } from './arrive';

export const takenSchema = z.object({
  repos: z.array(z.string()),
  branch: z.string(),
  head: z.string(),
  /** The task has no branch there. */
  default: z.boolean(),
});
type Taken = z.infer<typeof takenSchema>;

const AT_ONCE = 4;

/** Whether the task's pull requests are asked for. A commit's own task has none. */
export const hasPulls = ({ host, from }: Job): boolean => host !== undefined && from !== 'commit';

/**
 * Fetches what the task reaches and all that impacts it. A fetched branch can widen the reach, so this goes on until
 * nothing is missing. `repos` is what to give `gate run`: nothing where the task's reach will do.
 */
export async function gather(
  job: Job,
  asked: readonly string[],
): Promise<{ bundle: Bundle; repos: string[]; fetched: Taken[] }> {
  const { context, task, units: own } = job;
  const { workspace, graph } = context.knowledge;
  for (const name of asked) requireRepo(workspace, name);
  const waiting = new Set(originsOf(workspace).filter(({ units }) => !units.some((unit) => own.includes(unit))));
  const fetched: Taken[] = [];
  for (let isFirst = true; ; isFirst = false) {
    const bundle = await call(showBundle, context, { task, pr: isFirst && hasPulls(job), freshness: 'live' });
    const { reached, named, touched } = bundle.change;
    const repos = asked.length > 0 ? [...asked] : named.length + touched.length > 0 ? [] : own;
    const needed = new Set(inputUnits(context.knowledge, graph, repos.length > 0 ? graph.reach(repos) : reached));
    const due = [...waiting].filter(({ units }) => units.some((unit) => needed.has(unit)));
    if (due.length === 0) {
      const locator = new UnitLocator(workspace);
      const absent = [...needed].filter((unit) => !locator.of(unit).present);
      if (absent.length > 0) job.note(`Not fetched, for want of a "url" in the descriptor: ${listOf(absent)}.`);
      return { bundle, repos, fetched };
    }
    const refused = due.find(({ problem }) => problem)?.problem;
    if (refused) throw new DeckError('invalid_file', refused.message, refused.next, refused.source);
    // One that lies in another's folder comes after it.
    const outer = due.filter(
      (origin) => !due.some((other) => other.path !== origin.path && isInside(other.path, origin.path)),
    );
    for (const origin of outer) waiting.delete(origin);
    fetched.push(...(await pMap(outer, (origin) => take(job, origin, bundle), { concurrency: AT_ONCE })).flat());
  }
}

async function take(
  { context, pipeline, proposal, known, note }: Job,
  origin: Origin,
  bundle: Bundle,
): Promise<Taken[]> {
  const [dir, name] = [path.join(context.knowledge.workspace.root, origin.path), listOf(origin.units)];
  const clone = await cloneAt(dir, origin.url, context.env.vars, name);
  if (!clone) {
    note(`Using ${name} as it is in ${dir}.`);
    return [];
  }
  const { workspace } = context.knowledge;
  const { base, revision } = declaredBaseOf(workspace, origin.units);
  const isLongLived = globMatcher(workspace.declared.long_lived);
  const paired = pipeline.pull?.fork || proposal.landed ? null : proposal.branch;
  const { branch, head, isDefault } = await takeBranch(clone, origin, {
    bundle,
    known,
    branch: paired,
    base: base ?? revision,
    isLongLived,
  });
  note(`Fetched ${name}: ${branch} at ${head.slice(0, 7)}.`);
  return [{ repos: origin.units, branch, head, default: isDefault }];
}
