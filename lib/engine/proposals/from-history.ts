import pMap from 'p-map';
import { TaskFinder } from '@/lib/engine/board/finder';
import { History } from '@/lib/engine/change/history';
import { Ownership } from '@/lib/engine/change/ownership';
import type { Knowledge } from '@/lib/engine/knowledge';
import { checkoutsOf, type UnitCheckout, UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { GIT_PROCESSES } from '@/lib/system/git';
import { LIMITS } from '@/lib/system/limits';
import { listOf, unique } from '@/lib/system/words';
import type { Impacts } from './proposal';

/** A unit's first commit within one change. */
interface FirstCommit {
  short: string;
  at: string;
  subject: string;
}
/** By task id, or by commit where a monorepo's commit names none. */
type Changes = Map<string, Map<string, FirstCommit>>;

const LEAST_TOGETHER = 2;
/** A change to more units than this is a sweep, such as a new licence, and shows no link. */
const MOST_UNITS_IN_CHANGE = 8;
const CHANGES_CITED = 5;
const TASK_ID = /(?<![\w-])(?!(?:UTF|SHA|ISO|RFC|CVE|AES|TLS|HTTP|ES)-)[A-Z][A-Z0-9]*-\d+(?![\w-])/g;

const taskIdsIn = (message: string): string[] => message.match(TASK_ID) ?? [];

/** Pairs that keep changing together with no path between them. No model is called. */
export async function impactsFromHistory(knowledge: Knowledge, repos: readonly string[]): Promise<Impacts> {
  const { graph, workspace } = knowledge;
  const locator = new UnitLocator(workspace);
  const wanted = repos.map((name) => locator.of(name));
  const changes: Changes = new Map();
  const logs = await pMap(checkoutsOf(wanted), (checkout) => readLog(knowledge, locator, checkout), {
    concurrency: GIT_PROCESSES,
  });
  for (const { key, unit, touch } of logs.flatMap(({ touches }) => touches)) {
    // A log is newest first, so the unit's first commit is set last.
    changes.set(key, (changes.get(key) ?? new Map<string, FirstCommit>()).set(unit, touch));
  }

  const pairs = new Map<string, { a: string; b: string; together: [string, FirstCommit, FirstCommit][] }>();
  const totals = new Map<string, number>();
  const isWanted = new Set(repos);
  for (const [key, units] of changes) {
    const touched = [...units].filter(([unit]) => isWanted.has(unit)).sort(([a], [b]) => (a < b ? -1 : 1));
    for (const [index, [a, inA]] of (units.size > MOST_UNITS_IN_CHANGE ? [] : touched).entries()) {
      totals.set(a, (totals.get(a) ?? 0) + 1);
      for (const [b, inB] of touched.slice(index + 1)) {
        const pair = pairs.get(`${a}\0${b}`) ?? { a, b, together: [] };
        pairs.set(`${a}\0${b}`, pair);
        pair.together.push([key, inA, inB]);
      }
    }
  }

  const unread = wanted.filter(({ checkout }) => !checkout).map(({ name }) => name);
  const found: Impacts = { edges: [], couplings: [], unsure: logs.flatMap(({ caveat }) => caveat ?? []) };
  if (unread.length > 0)
    found.unsure.push(`The history of ${listOf(unread)} was not read: there is no git checkout here.`);
  for (const { a, b, together } of [...pairs.values()].sort((x, y) => y.together.length - x.together.length)) {
    const count = together.length;
    if (count < LEAST_TOGETHER || graph.path([a], b) || graph.path([b], a) || graph.coupledTo([a]).includes(b))
      continue;
    const share = count / Math.min(totals.get(a) ?? count, totals.get(b) ?? count);
    const confidence = count >= 5 && share >= 0.5 ? 'high' : count >= 3 && share >= 0.25 ? 'medium' : 'low';
    const cited = together
      .slice(0, CHANGES_CITED)
      .map(([key, inA, inB]) =>
        inA.short === inB.short
          ? `${inA.short} ${inA.subject}`
          : `${key}: ${a} ${inA.short} "${inA.subject}", ${b} ${inB.short} "${inB.subject}"`,
      );
    const why = (order: string): string => [`They changed together ${count} times, ${order}.`, ...cited].join('\n');
    const firstA = together.filter(([, inA, inB]) => inA.at < inB.at).length;
    const firstB = together.filter(([, inA, inB]) => inB.at < inA.at).length;
    const [from, to, first] = firstA > firstB ? [a, b, firstA] : [b, a, firstB];
    if (first >= count * 0.8)
      found.edges.push({ from, to, why: why(`and ${from} changed first ${first} times`), confidence });
    else
      found.couplings.push({
        a,
        b,
        why_a_to_b: why('in no steady order'),
        why_b_to_a: why('in no steady order'),
        confidence,
      });
  }
  return found;
}

async function readLog(
  knowledge: Knowledge,
  locator: UnitLocator,
  checkout: UnitCheckout,
): Promise<{ touches: { key: string; unit: string; touch: FirstCommit }[]; caveat: string | null }> {
  const history = new History(checkout, knowledge.env.vars);
  const ownership = new Ownership(knowledge, locator, checkout);
  const known = knowledge.part(boardIds);
  const commits = (await history.resolve('HEAD')) ? await history.latest(LIMITS.minedCommits) : [];
  const touches = commits.flatMap(({ sha, short, at, subject, message, changes }) => {
    const words = message.split(/[\s,:;()[\]]+/).filter((word) => known.has(word));
    const ids = unique([...taskIdsIn(message), ...words]);
    // Files that no unit owns belong to all, and so say nothing about a pair.
    const units = unique(changes.flatMap(({ file }) => ownership.ownersOf(file).map(({ name }) => name)));
    return (ids.length > 0 ? ids : [sha]).flatMap((key) =>
      units.map((unit) => ({ key, unit, touch: { short, at, subject } })),
    );
  });
  const names = listOf(ownership.units.map(({ name }) => name));
  const capped =
    commits.length === LIMITS.minedCommits ? `Only the last ${commits.length} commits of ${names} were read.` : null;
  return { touches, caveat: history.shallow ? `The history of ${names} is shallow, so links may be missed.` : capped };
}

/** Not bare numbers: `#12` is another issue in each repository. */
const boardIds = (knowledge: Knowledge): Set<string> =>
  new Set([...new TaskFinder(knowledge).knownIds()].filter((id) => !/^#?\d+$/.test(id)));
