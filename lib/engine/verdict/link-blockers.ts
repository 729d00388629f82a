import { quote } from 'shlex';
import { describeDependency } from '@/lib/engine/ecosystems/dependencies';
import { digest } from '@/lib/system/names';
import { groupBy, listOf, unique } from '@/lib/system/words';
import { checkName, type VerdictFacts } from './findings';
import { unitsOfAttempt } from './results';
import type { Blocker } from './schema';

/** What the manifests say, and the edges or the results do not account for. */
export function linkBlockers(facts: VerdictFacts, rerun: string): Blocker[] {
  return [
    ...folderBlockers(facts),
    ...manifestBlockers(facts),
    ...driftBlockers(facts),
    ...releaseBlockers(facts, rerun),
  ];
}

function folderBlockers({ inputs }: VerdictFacts): Blocker[] {
  const { removed_units = [], unlisted_packages = [] } = inputs.change.workspace ?? {};
  return [
    ...removed_units.map(
      (repo): Blocker => ({
        ...{ id: `unit:${repo}`, kind: 'unit', link: { repo }, inputs: 'removed' },
        why: `The task moves or removes the folder of ${repo}, so neither it nor its consumers are checked.`,
        fix: `Correct the "path" of ${repo} in the descriptor, or remove its entry.`,
      }),
    ),
    ...unlisted_packages.map(
      (dir): Blocker => ({
        ...{ id: `unit:${dir}`, kind: 'unit', link: {}, inputs: 'unlisted' },
        why: `The task adds the package ${dir}, which the descriptor does not list, so nothing checks it.`,
        ...(removed_units.length > 0
          ? {
              fix: 'If it was moved there, correct its "path" in the descriptor. Otherwise run "deck discover --write".',
            }
          : { fix: 'Add it to the descriptor, with its edges and gates.', command: 'deck discover --write' }),
      }),
    ),
  ];
}

function manifestBlockers({ inputs }: VerdictFacts): Blocker[] {
  const found = [...inputs.change.reports.values()].flatMap(({ repo, clone, manifest_problems }) =>
    manifest_problems.map((problem) => ({ repo, clone, ...problem })),
  );
  // A monorepo's root manifest is every unit's, and a missing tool fails every manifest alike.
  const distinct = [...groupBy(found, ({ clone, message }) => `${clone} ${message}`).values()].map(([first]) => first);
  return [...groupBy(distinct, ({ repo }) => repo).values()].map(([{ repo, file, line, message }]) => ({
    ...{ id: `manifest:${repo}`, kind: 'manifest', link: { repo }, inputs: digest(file) },
    why: `What ${repo} depends on is unknown, because ${file}${line ? `:${line}` : ''} cannot be read: ${message.replace(/\.$/, '')}.`,
    fix: `Mend what keeps ${file} of ${repo} from being read.`,
  }));
}

function driftBlockers({ inputs, links, policy }: VerdictFacts): Blocker[] {
  const consumers = [...inputs.change.reports.keys()].filter((unit) => policy.graph.has(unit));
  const isChanged = (unit: string): boolean => policy.graph.has(unit) && links.isChanged(unit);
  return links.dependencies.missingEdges(policy.graph, consumers, isChanged).map(({ from, to, dependency }) => {
    const through = dependency.unit === from ? '' : ` through ${dependency.unit}`;
    const closesCircle = policy.graph.path([to], from) !== null;
    return {
      ...{ id: `drift:${from}>${to}`, kind: 'drift', link: { repo: to }, inputs: 'drift' },
      why: `${to} depends on ${from}${through}, and no edge says so: its ${describeDependency(dependency)}.`,
      fix: `Add the edge from ${from} to ${to}, or give ${to} a reason under "not_impacted_by" in the descriptor.`,
      command: closesCircle ? 'deck discover --write' : `deck edge add ${quote(from)} ${quote(to)}`,
    };
  });
}

function releaseBlockers({ findings, links }: VerdictFacts, rerun: string): Blocker[] {
  const waiting = findings.flatMap((finding) => {
    const { check, outcome, status } = finding;
    if (status !== 'passed' || outcome.state !== 'passed' || !outcome.failsAsPinned) return [];
    return links.untilRelease(check, unitsOfAttempt(outcome.attempt)).map((link) => ({ link, finding, ...outcome }));
  });
  return [...groupBy(waiting, ({ link }) => link.consumer)].map(([repo, all]) => {
    const [{ finding, attempt, failsAsPinned }] = all;
    const changed = all.filter(({ link }) => links.isChanged(link.unit));
    const names = listOf(unique(changed.map(({ link }) => link.name)));
    return {
      ...{ id: `release:${repo}`, kind: 'release', link: { repo, run: attempt.run.id, check: finding.check.key } },
      why: `${repo} waits for the release of ${names}: the gate ${checkName(finding)} passes linked, and not with the versions that ${repo} pins (${failsAsPinned}).`,
      fix: `Land and release ${names}, have ${repo} use that version, then run "${rerun}".`,
      inputs: digest(unique(all.map((each) => each.finding.check.definition)).join()),
    };
  });
}
