import pMap from 'p-map';
import { githubHosts } from '@/lib/engine/change/hosts';
import { type Area, workspaceOf } from '@/lib/engine/doctor/area';
import { RemoteReader } from '@/lib/engine/pulls/remotes';
import { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { listOf, unique } from '@/lib/system/words';

export const pulls: Area = {
  id: 'pull_requests',
  title: 'Pull requests',
  async check(exam) {
    const { repos, descriptor, declared, hosted } = workspaceOf(exam);
    const { knowledge, net, report, tryRemote } = exam;
    const places = await new RemoteReader(knowledge).of([...repos.keys()]);
    const origins = places.flatMap(({ remotes }) => remotes.slice(0, 1));
    const [own] = knowledge.part(githubHosts);
    const locator = new UnitLocator(knowledge.workspace);
    // A checkout that git cannot read may well have its remote there.
    const isUnread = places.some(({ problem, units }) => problem && units.some((unit) => locator.of(unit).checkout));
    if (isUnread)
      report('not_tested', {
        message: 'The remote of a checkout cannot be read.',
        next: 'Clear the problem under Repositories.',
      });
    else if (declared.github && !origins.some(({ host }) => host === own)) {
      const seen = unique(places.flatMap(({ remote }) => remote?.split('/')[0] ?? []));
      report('warning', {
        message: `No repository has its remote on ${own?.name}, so no pull request is looked up there.`,
        next:
          seen.length > 0
            ? `Set "host" to the name in the remotes: ${listOf(seen)}.`
            : hosted
              ? 'Give each repository its "url".'
              : 'Give each checkout its origin.',
        source: descriptor.sourceOf(['github']),
      });
    }
    // A remote on github.com alone does not say that the team wants deck there.
    const wanted = origins.filter(({ host }) => host.declared);
    if (!net && wanted.length > 0)
      report('not_tested', {
        message: 'GitHub was not asked for pull requests.',
        next: 'Run "deck doctor --net" in a terminal.',
      });
    const problems = await pMap(net ? wanted : [], tryRemote, { concurrency: 4 });
    report(
      'warning',
      ...new Map(problems.flatMap((problem) => (problem ? [[problem.message, problem]] : []))).values(),
    );
    const found = places.flatMap(({ units, remotes }) => (remotes.length > 0 ? units : []));
    return `${found.length} of ${repos.size} on GitHub`;
  },
};
