import pMap from 'p-map';
import { quote } from 'shlex';
import { problemOf } from '@/lib/engine/board/reading';
import { type Area, type Exam, type Fault, leaveToLaptops, workspaceOf } from '@/lib/engine/doctor/area';
import { baseFaults } from '@/lib/engine/doctor/bases';
import { checkoutsOf, type Site, Sites } from '@/lib/engine/workspace/sites';
import { describeRemote } from '@/lib/engine/workspace/urls';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { git } from '@/lib/system/git';
import type { Problem } from '@/lib/system/problems';
import { listOf, plural } from '@/lib/system/words';
import { valueAt } from '@/lib/system/yaml-read';

export const repositories: Area = {
  id: 'repositories',
  title: 'Repositories',
  async check(exam) {
    const workspace = workspaceOf(exam);
    const sites = new Sites(workspace).all();
    if (sites.length === 0) {
      exam.report('warning', {
        message: 'The descriptor lists no repository.',
        next: 'Register those on disk with "deck import --write".',
        source: workspace.descriptor.sourceOf(['repos']),
      });
    }
    if (workspace.hosted) {
      exam.report('problem', ...sites.filter(({ dir }) => dir === null).map((site) => absence(workspace, site)));
      leaveToLaptops(exam, 'that each is cloned at its path');
      return `${sites.length} declared`;
    }
    for (const site of sites) {
      if (!site.present) exam.report('problem', absence(workspace, site));
      if (!site.present || site.checkout) continue;
      exam.report('warning', {
        message: `${site.name} is not in git, so deck cannot tell when its results go stale.`,
        next: 'Put it under git.',
        command: `git -C ${quote(site.dir ?? '')} init`,
        source: workspace.descriptor.sourceOf(['repos', site.name]),
      });
    }
    const readable = await checkOrigins(exam, sites);
    exam.report('problem', ...(await baseFaults(exam.knowledge, readable)));
    const present = sites.filter((site) => site.present).length;
    return `${present} of ${sites.length} on this machine, in ${plural(checkoutsOf(sites).length, 'checkout')}`;
  },
};

function absence({ descriptor }: Workspace, { name, dir }: Site): Fault {
  const source = descriptor.sourceOf(['repos', name, 'path']);
  if (dir === null) return { message: `${name} has no path.`, next: 'Give it a "path", from the root.', source };
  const remote = valueAt(descriptor.text, ['repos', name, 'remote']);
  const url = typeof remote === 'string' ? describeRemote(remote).remote : undefined;
  return {
    message: `${name} is not at ${dir}.`,
    next: 'Clone it there, or correct its "path".',
    command: url && `git clone -- ${quote(url)} ${quote(dir)}`,
    source,
  };
}

/** Returns the repositories that git can read. */
async function checkOrigins({ knowledge: { workspace }, report }: Exam, sites: readonly Site[]): Promise<Site[]> {
  const failures = new Map<string, Problem>();
  const originOf = async ({ top }: { top: string }): Promise<[string, string | null]> => {
    // Exit 2 says that there is no such remote.
    const asked = git(['remote', 'get-url', 'origin'], { cwd: top, vars: workspace.env.vars, answers: [2] });
    try {
      return [top, (await asked).trim()];
    } catch (error) {
      failures.set(top, problemOf(error));
      return [top, null];
    }
  };
  const origins = new Map(await pMap(checkoutsOf(sites), originOf, { concurrency: 8 }));
  const having = (origin: string | null): Site[] =>
    sites.filter(({ checkout }) => checkout && origins.get(checkout.top) === origin);

  const [unreadable, without] = [having(null), having('')];
  for (const [top, { message, next }] of [...failures].sort(([a], [b]) => a.localeCompare(b))) {
    const names = unreadable.flatMap(({ name, checkout }) => (checkout?.top === top ? [name] : []));
    report('problem', { message: `git cannot read ${listOf(names)}. ${message}`, next });
  }
  if (without.length > 0) {
    report('warning', {
      message: `There is no remote "origin" in ${listOf(without.map(({ name }) => name))}.`,
      next: 'Run "git remote add origin URL" in each checkout.',
    });
  }
  for (const { name, checkout } of sites) {
    const [origin, wanted] = [checkout && origins.get(checkout.top), workspace.repos.get(name)?.remoteId];
    if (!origin || !wanted || origin.includes(wanted)) continue;
    const shown = describeRemote(origin);
    report('warning', {
      message: `The origin of ${name} is ${shown.remote ?? shown.remote_id}, which does not hold "${wanted}".`,
      next: 'Correct "remote_id", or point the checkout at the right remote with "git remote set-url origin URL".',
      source: workspace.descriptor.sourceOf(['repos', name, 'remote_id']),
    });
  }
  return sites.filter((site) => site.present && !unreadable.includes(site));
}
