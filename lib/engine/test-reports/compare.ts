import { escapeRegExp, groupBy } from '@/lib/system/words';
import type { TestCase } from './schema';

/** What differs from one run to the next: ids, addresses, temporary folders, times and any other number. */
const VOLATILE =
  /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\/(?:tmp|var\/folders)\/\S+|\b(?:0x[\da-f]+|[\da-f]{7,})\b|\d[\d.]*/gi;

/** A test's name without its parameters and its volatile parts. */
export const shapeOf = (name: string): string => name.replace(/\[.*\]$/s, '').replace(VOLATILE, '#');

const partsOf = ({ name }: Pick<TestCase, 'name'>): string[] => name.split(' › ');
export const packageOf = (test: Pick<TestCase, 'name'>): string => partsOf(test)[0] ?? '';
const titleOf = (test: TestCase): string => partsOf(test).at(-1) ?? '';
const exactly = ({ repo, file, name }: TestCase): string => `${repo}\0${file}\0${name}`;
const homeOf = (test: TestCase): string => `${test.repo}\0${test.file ?? partsOf(test).slice(0, -1)[0] ?? ''}`;

/** A runner that is not asked for more names only packages or files. */
export const isWholeFile = ({ name, file }: TestCase): boolean =>
  !name.includes(' › ') && (file === null ? /^\S+\/\S+$/.test(name) : name === file || name.endsWith(`/${file}`));

/** Or it only counts the tests, which then have numbers. */
export const isUnnamed = (test: TestCase): boolean => isWholeFile(test) || /\(test \d+\)$/.test(test.name);

/** Takes away the pairs that have the same key, and returns what is left on each side. */
function withoutPairs(
  [gone, come]: readonly [TestCase[], TestCase[]],
  keyOf: (test: TestCase) => string,
): [TestCase[], TestCase[]] {
  const waiting: Map<string, TestCase[]> = groupBy(come, keyOf);
  return [gone.filter((test) => !waiting.get(keyOf(test))?.pop()), [...waiting.values()].flat()];
}

export interface ReportChange {
  /** Only on the base, and only now. */
  gone: TestCase[];
  come: TestCase[];
  /** They ran on the base, and are skipped now. */
  skipped: TestCase[];
}

const HOOK = /^\W*(?:(?:before|after).?(?:all|each)\b|(?:set.?up|tear.?down)\w*$|unhandled error)/i;

/** A runner also lists the failure of a suite, a hook or a test's clean-up. That entry goes when the failure is mended. */
function isNoTest(failure: TestCase, after: readonly TestCase[]): boolean {
  const isOfIt = ({ name, file }: TestCase): boolean =>
    (name === failure.name && file === failure.file) || name.startsWith(`${failure.name} › `);
  // The test may be one of those that are named only when they fail.
  const isCounted = (test: TestCase): boolean => isUnnamed(test) && packageOf(test) === packageOf(failure);
  return after.some(isCounted) || HOOK.test(titleOf(failure)) || after.some(isOfIt);
}

/** Each of these takes a search of the whole report. */
const MOST_FAILURES = 100;

/** Two reports of one check, by the very names of their tests. */
export function compareReports(before: readonly TestCase[], after: readonly TestCase[]): ReportChange {
  const isSkipped = ({ status }: TestCase): boolean => status === 'skipped';
  const ran = (test: TestCase): string => `${isSkipped(test)}\0${exactly(test)}`;
  const differing = withoutPairs([[...before], [...after]], ran);
  const [gone, come] = withoutPairs(differing, exactly);
  const isNew = new Set(come);
  // A package may be named alone on one side, and with its tests on the other.
  const containers = (tests: readonly TestCase[]): Set<string | null | undefined> =>
    new Set(tests.flatMap((test) => (isWholeFile(test) ? [] : [partsOf(test).slice(0, -1)[0], test.file])));
  const [filled, emptied] = [containers(after), containers(before)];
  const alone = new Set(come.filter((test) => test.file === null && !isSkipped(test)).map(({ name }) => name));
  const holds = (names: Set<string | null | undefined>, test: TestCase): boolean =>
    names.has(test.name) || (isWholeFile(test) && test.file !== null && names.has(test.file));
  const failures = gone.filter(({ status }) => status === 'failed').slice(0, MOST_FAILURES);
  const mended = new Set(failures.filter((failure) => isNoTest(failure, after)));
  return {
    // One that was skipped there has not been lost.
    gone: gone.filter(
      (test) =>
        !isSkipped(test) &&
        !mended.has(test) &&
        !holds(filled, test) &&
        !(partsOf(test).length > 1 && alone.has(partsOf(test)[0] ?? '')),
    ),
    come: come.filter((test) => !isSkipped(test) && !holds(emptied, test)),
    skipped: differing[1].filter((test) => isSkipped(test) && !isNew.has(test)),
  };
}

const wordsOf = ({ name }: TestCase): Set<string> => new Set(name.toLowerCase().split(/[^\p{L}\d]+/u));

/** Past this many comparisons in one file, its tests are paired in their order. */
const MOST_COMPARED = 40_000;

/** Of the tests that one file has lost, those that are least like its new ones. Each new one stands for one of them. */
function leastAlike(gone: TestCase[], come: readonly TestCase[], isRenamed: (test: TestCase) => boolean): TestCase[] {
  if (gone.length <= come.length) return [];
  const fresh = gone.length * come.length > MOST_COMPARED ? [] : come.map(wordsOf);
  const likeness = (test: TestCase): number => {
    const words = [...wordsOf(test)];
    const shared = fresh.map((other) => words.filter((word) => other.has(word)).length / (words.length + other.size));
    return Number(isRenamed(test)) + Math.max(0, ...shared);
  };
  return gone
    .map((test) => ({ test, rank: likeness(test), shape: shapeOf(test.name) }))
    .sort((a, b) => b.rank - a.rank || (a.shape < b.shape ? -1 : Number(a.shape > b.shape)))
    .slice(come.length)
    .map(({ test }) => test);
}

/**
 * Of the tests that are gone, those for which no new test stands: under another title, in another suite, file or unit.
 * `fresh` are the new tests that no namesake has taken.
 */
export function withoutMoved(
  gone: TestCase[],
  come: TestCase[],
  isRenamed: (test: TestCase) => boolean,
): { lost: TestCase[]; fresh: TestCase[] } {
  const keys: ((test: TestCase) => string)[] = [
    ({ name }) => name,
    (test) => `${homeOf(test)}\0${shapeOf(test.name)}`,
    titleOf,
    (test) => shapeOf(titleOf(test)),
  ];
  const [lost, fresh] = keys.reduce<[TestCase[], TestCase[]]>(withoutPairs, [gone, come]);
  // Where only files are named, a new one may be any of them under another name.
  const placeOf = (test: TestCase): string => (isWholeFile(test) ? '' : homeOf(test));
  const [lostIn, freshIn] = [groupBy(lost, placeOf), groupBy(fresh, placeOf)];
  // As many new tests elsewhere as a file has lost: it was renamed, and they with it.
  const elsewhere: Map<number, unknown[]> = groupBy(
    [...freshIn].filter(([place]) => !lostIn.has(place)),
    ([, tests]) => tests.length,
  );
  const left = [...lostIn]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([place, tests]) => {
      const beside = freshIn.get(place) ?? [];
      const isMoved = beside.length === 0 && tests.length > 1 && elsewhere.get(tests.length)?.pop();
      return isMoved ? [] : leastAlike(tests, beside, isRenamed);
    });
  return { lost: left.filter((test) => !isRenamed(test)), fresh };
}

/** What a title in the source leaves to its parameters. */
const PLACEHOLDER = /\$\{[^}]*\}|\$[\w.]+|%[a-z#]|\{\w*\}/i;

/** Some reporters put the suites before a title with nothing but spaces. One word would match by chance. */
const endsOf = (name: string): string[] => [...name.matchAll(/ (?=\S+ \S)/g)].map(({ index }) => name.slice(index + 1));

/** Whether a test, or a suite that holds it, has one of some titles as they are written in the source. */
export function titleMatcher(titles: ReadonlySet<string>): (test: TestCase) => boolean {
  const templates = [...titles]
    .map((title) => title.split(PLACEHOLDER))
    .filter((pieces) => pieces.length > 1 && /\p{L}/u.test(pieces.join('')))
    // Each piece is taken at its first place, so no name makes the pattern backtrack.
    .map(([first = '', ...rest]) => {
      const later = rest.map((piece, at) => `(?=(.*?${escapeRegExp(piece)}))\\${at + 1}`);
      return new RegExp(`^${escapeRegExp(first)}${later.join('')}`, 's');
    });
  return (test) =>
    partsOf(test).some(
      (part) =>
        [part, part.replace(/[[(/].*/s, ''), ...part.split('::'), ...endsOf(part)].some((title) => titles.has(title)) ||
        templates.some((template) => template.test(part)),
    );
}
