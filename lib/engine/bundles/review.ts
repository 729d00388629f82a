import path from 'node:path';
import type { Scan } from '@/lib/engine/change/report';
import { isBlocking } from '@/lib/engine/check-changes/schema';
import { trailerDigest } from '@/lib/engine/check-changes/trailers';
import { countLines, coverageByUnit, coverageOfFile, type UnitCoverage } from '@/lib/engine/diffs/coverage';
import type { Diff } from '@/lib/engine/diffs/schema';
import { togglesOf } from '@/lib/engine/packs/gates';
import type { ReportSummary } from '@/lib/engine/test-reports/schema';
import type { ReviewFacts } from '@/lib/engine/verdict/findings';
import { cached } from '@/lib/system/cache';
import { groupBy, unique } from '@/lib/system/words';
import type { BundleFacts } from './facts';
import { lostTests, movedAway } from './lost-tests';
import type { ListedCheckChange, Owner, RepoCoverage, Review } from './review-schema';

const FILES_LISTED = 20;
const LINES_LISTED = 50;

/** The scan of one checkout, with the units that the task changed there. */
interface CheckoutScan extends Scan {
  repos: string[];
}

/** In merge order. */
function scansOf({ reports, graph, reach }: BundleFacts): CheckoutScan[] {
  const known = unique([...reach.reached, ...reports.keys()]).flatMap(
    (repo) => (graph.has(repo) && reports.get(repo)) || [],
  );
  const changed = groupBy(
    known.filter((report) => report.changed),
    ({ scanned }) => scanned,
  );
  const scans = new Map(known.flatMap(({ scan }) => (scan ? [[scan.key, scan] as const] : [])));
  return unique([...changed.keys(), ...scans.keys()]).flatMap((key) => {
    const [scan, repos = []] = [scans.get(key ?? ''), changed.get(key)];
    const holder = known.find((report) => report.scan === scan);
    return scan && holder ? [{ ...scan, repos: (repos.length > 0 ? repos : [holder]).map(({ repo }) => repo) }] : [];
  });
}

/** What a reviewer reads beside the verdict, and what of it can block. */
export function reviewOf(facts: BundleFacts): Review & ReviewFacts {
  const scans = scansOf(facts);
  const keys = new Set(['', ...scans.map(({ key }) => key)]);
  const unscanned = facts.reach.touched
    .flatMap((repo) => facts.reports.get(repo) ?? [])
    .filter(({ scanned }) => scanned === undefined || !keys.has(scanned));
  return {
    diffs: scans
      .filter(({ diff }) => diff.files > 0)
      .map(({ diff: { folders, ...diff }, repos }) => ({ ...diff, repos })),
    check_changes: checkChangesOf(facts, scans),
    more_notes: scans.reduce((sum, { more_notes }) => sum + more_notes, 0),
    secrets: scans.flatMap(({ secrets, diff }) =>
      secrets.map((secret) => ({
        ...{ ...secret, checkout: diff.name },
        blocker: facts.policy.allowsSecretsIn(secret.repo) ? null : `secret:${secret.repo}:${secret.file}`,
      })),
    ),
    unsearched: scans.flatMap(({ unsearched, repos: [repo = ''] }) => unsearched.map((file) => ({ repo, file }))),
    coverage: coverageOf(facts, scans),
    owners: ownersOf(facts, scans),
    unscanned: [...groupBy(unscanned, ({ clone, repo }) => clone || repo).values()].map(([first]) => first),
  };
}

/** Two repositories may have the very same change. */
export const listedId = ({ repo, id }: { repo: string; id: string }): string => `${repo}:${id.slice(0, 12)}`;

function checkChangesOf(facts: BundleFacts, scans: readonly CheckoutScan[]): ListedCheckChange[] {
  const inDiffs = scans.flatMap(({ check_changes, diff }) =>
    check_changes.map((change) => ({ ...change, checkout: diff.name })),
  );
  const known = {
    tests: new Set(inDiffs.filter(isBlocking).flatMap(({ tests }) => tests)),
    renamed: new Set(scans.flatMap(({ renamed_tests }) => renamed_tests)),
  };
  const moved = scans.flatMap(({ moved_tests = [], diff }) =>
    moved_tests.map((each) => {
      const inUnit = (file: string): string => path.posix.relative(`/${diff.folders[each.repo] ?? ''}`, `/${file}`);
      return { ...each, file: inUnit(each.file), from: inUnit(each.from) };
    }),
  );
  const inReports = [...lostTests(facts, known), ...movedAway(facts, moved)].map((change) => {
    const { diff } = scans.find(({ repos }) => repos.includes(change.repo)) ?? {};
    const file = change.file && path.posix.join(diff?.folders[change.repo] ?? '', change.file);
    return { ...change, file, checkout: diff?.name ?? change.repo };
  });
  const given = new Map(facts.acknowledgements?.map(({ change, actor, at }) => [change, { actor, at }]));
  // Where records last, they decide, so that an acknowledgement can be withdrawn.
  const isJobAlone =
    !facts.isFromServer &&
    !facts.knowledge.location.hosted &&
    [...facts.reports.values()].some(({ fetched }) => fetched);
  const trailers = isJobAlone ? scans.flatMap((scan) => scan.trailers ?? []) : [];
  const actors = unique(trailers.map(({ actor }) => actor));
  const committed = new Map(trailers.map(({ change, actor, at }) => [change, { actor, at }]));
  const acknowledgementOf = (id: string): ListedCheckChange['acknowledged'] =>
    given.get(id) ?? actors.map((actor) => committed.get(trailerDigest(id, actor))).find(Boolean) ?? null;
  const all = [...inDiffs, ...inReports].map((change) => {
    const id = listedId(change);
    return { ...change, id, blocks: isBlocking(change), acknowledged: acknowledgementOf(id) };
  });
  return [...all.filter(({ blocks }) => blocks), ...all.filter(({ blocks }) => !blocks)];
}

/** The reports of the results that hold now. A failing suite has measured coverage too. */
function coverageReports({ findings }: BundleFacts): { repo: string | null; report: ReportSummary }[] {
  return findings.flatMap(({ check, outcome, status }) => {
    const report = status === 'passed' || status === 'failed' ? outcome.attempt?.result.report : undefined;
    return report?.coverage ? [{ repo: check.repo, report }] : [];
  });
}

function coverageOf(facts: BundleFacts, scans: readonly CheckoutScan[]): RepoCoverage[] {
  const { policy, reach, findings, inputs } = facts;
  const reports = coverageReports(facts);
  const ids = unique(reports.map(({ report }) => report.id));
  let units: Map<string, UnitCoverage> | undefined;
  return reach.reached
    .filter((repo) => reach.changed.has(repo))
    .flatMap((repo): RepoCoverage[] => {
      const { diff } = scans.find(({ repos }) => repos.includes(repo)) ?? {};
      const [diffId, isEdited] = [facts.diffs?.find((id) => id === diff?.id), inputs.hasOwnDirt(repo)];
      // A list has many verdicts, and a report may have a million lines. Each id is a digest of what it names.
      const key = [ids.join(), diffId, isEdited, Boolean(facts.testReport)];
      const { counts, unreported, ...lines } = cached(`coverage ${facts.task} ${repo}`, key, () => {
        units ??= coverageByUnit(ids.flatMap((id) => facts.testReport?.(id)?.coverage ?? []));
        const unit = units.get(repo);
        const whole = unit && diffId ? facts.readDiff?.(diffId) : undefined;
        return { counts: unit && countLines(unit), ...addedLinesOf(repo, whole, units, isEdited) };
      });
      // A report that was too large to keep has left its totals.
      const totals = reports.filter((each) => each.repo === repo).flatMap(({ report }) => report.coverage ?? []);
      const measured = counts ?? totals.toSorted((a, b) => b.lines - a.lines)[0];
      const total = measured?.lines ? (100 * measured.covered) / measured.lines : null;
      const isLeftToGate = findings.some(
        ({ required, gate, check }) =>
          required && (check.repo ?? repo) === repo && togglesOf(gate.gate).includes('coverage_min'),
      );
      const floor = policy.unchecked.has(repo) || (isLeftToGate && total === null) ? 0 : policy.coverageFloorOf(repo);
      const least = measured?.lines ? (100 * measured.covered) / (measured.lines + unreported) : null;
      return total === null && floor === 0
        ? []
        : [{ repo, checkout: diff?.name ?? repo, total, least, floor, ...lines }];
    });
}

function addedLinesOf(
  repo: string,
  diff: Diff | undefined,
  units: ReadonlyMap<string, UnitCoverage>,
  isEdited: boolean,
): Omit<RepoCoverage, 'repo' | 'checkout' | 'total' | 'least' | 'floor'> & { unreported: number } {
  const files = (diff?.files ?? []).flatMap((file) => {
    const coverage = diff && file.repo === repo && coverageOfFile(diff, file, units, () => isEdited);
    return coverage ? [{ file: file.path, added: file.added, ...coverage }] : [];
  });
  const unknown = files.filter(({ state }) => state === 'unknown').map(({ file }) => file);
  return {
    covered: files.reduce((sum, { covered }) => sum + covered.length, 0),
    missed: files.reduce((sum, { missed }) => sum + missed.length, 0),
    files: files
      .filter(({ missed }) => missed.length > 0)
      .sort((a, b) => b.missed.length - a.missed.length)
      .slice(0, FILES_LISTED)
      .map(({ file, missed }) => ({ file, missed: missed.length, lines: missed.slice(0, LINES_LISTED) })),
    unknown: unknown.slice(0, FILES_LISTED),
    unknown_count: unknown.length,
    unreported: isEdited ? 0 : files.reduce((sum, { state, added }) => sum + (state === 'unknown' ? added : 0), 0),
  };
}

function ownersOf({ reach, reports }: BundleFacts, scans: readonly CheckoutScan[]): Owner[] {
  const changed = groupBy(
    scans.flatMap(({ owners }) => owners),
    ({ owner }) => owner,
  );
  const onlyReached = reach.reached.filter((repo) => !reach.changed.has(repo));
  const reached = groupBy(
    onlyReached.flatMap((repo) => reports.get(repo)?.owners?.map((owner) => ({ owner, repo })) ?? []),
    ({ owner }) => owner,
  );
  return unique([...changed.keys(), ...reached.keys()]).map((owner) => ({
    owner,
    changed: changed.get(owner)?.map(({ repo, files }) => ({ repo, files })) ?? [],
    reached: reached.get(owner)?.map(({ repo }) => repo) ?? [],
  }));
}
