import pMap from 'p-map';
import { quote } from 'shlex';
import { problemOf } from '@/lib/engine/board/read-source';
import { type Area, type Exam, type Fault, leaveToLaptops, workspaceOf } from '@/lib/engine/doctor/area';
import { baseFaults } from '@/lib/engine/doctor/bases';
import { describeRemote } from '@/lib/engine/workspace/descriptor-values';
import { checkoutsOf, type UnitLocation, UnitLocator } from '@/lib/engine/workspace/unit-locator';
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
    const locations = new UnitLocator(workspace).all();
    if (locations.length === 0) {
      exam.report('warning', {
        message: 'The descriptor lists no repository.',
        next: 'Register those on disk with "deck import --write".',
        source: workspace.descriptor.sourceOf(['repos']),
      });
    }
    if (workspace.hosted) {
      exam.report(
        'problem',
        ...locations.filter(({ dir }) => dir === null).map((location) => absence(workspace, location)),
      );
      leaveToLaptops(exam, 'that each is cloned at its path');
      return `${locations.length} declared`;
    }
    for (const location of locations) {
      if (!location.present) exam.report('problem', absence(workspace, location));
      if (!location.present || location.checkout) continue;
      exam.report('warning', {
        message: `${location.name} is not in git, so deck cannot tell when its results go stale.`,
        next: 'Put it under git.',
        command: `git -C ${quote(location.dir ?? '')} init`,
        source: workspace.descriptor.sourceOf(['repos', location.name]),
      });
    }
    const readable = await checkOrigins(exam, locations);
    exam.report('problem', ...(await baseFaults(exam.knowledge, readable)));
    const present = locations.filter((location) => location.present).length;
    return `${present} of ${locations.length} on this machine, in ${plural(checkoutsOf(locations).length, 'checkout')}`;
  },
};

function absence({ descriptor }: Workspace, { name, dir }: UnitLocation): Fault {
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
async function checkOrigins(
  { knowledge: { workspace }, report }: Exam,
  locations: readonly UnitLocation[],
): Promise<UnitLocation[]> {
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
  const origins = new Map(await pMap(checkoutsOf(locations), originOf, { concurrency: 8 }));
  const having = (origin: string | null): UnitLocation[] =>
    locations.filter(({ checkout }) => checkout && origins.get(checkout.top) === origin);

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
  for (const { name, checkout } of locations) {
    const [origin, wanted] = [checkout && origins.get(checkout.top), workspace.repos.get(name)?.remoteId];
    if (!origin || !wanted || origin.includes(wanted)) continue;
    const shown = describeRemote(origin);
    report('warning', {
      message: `The origin of ${name} is ${shown.remote ?? shown.remote_id}, which does not hold "${wanted}".`,
      next: 'Correct "remote_id", or point the checkout at the right remote with "git remote set-url origin URL".',
      source: workspace.descriptor.sourceOf(['repos', name, 'remote_id']),
    });
  }
  return locations.filter((location) => location.present && !unreadable.includes(location));
}
