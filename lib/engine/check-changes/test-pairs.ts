import { groupBy, unique } from '@/lib/system/words';
import { linesOn } from './finding';
import { wordsIn } from './source';
import type { TestCase, TestFile } from './test-file';

/** How many tests one is compared with, and all together. They keep a large change from being quadratic. */
const CANDIDATES = 200;
const COMPARISONS = 100_000;

export interface TestPairs {
  /** What each test of the base has become. */
  successors: Map<TestCase, TestCase>;
  /** Tests that live on in others: as the rows of a table, or in a copy that stays. */
  folded: Set<TestCase>;
}

export function pairTests(before: readonly TestFile[], after: readonly TestFile[]): TestPairs {
  const successors = new Map<TestCase, TestCase>();
  let gone = before.flatMap(({ cases }) => cases);
  let fresh = after.flatMap(({ cases }) => cases);
  const settle = (): void => {
    const taken = new Set(successors.values());
    gone = gone.filter((each) => !successors.has(each));
    fresh = fresh.filter((each) => !taken.has(each));
  };
  const inFile = (test: TestCase, text: string): string => `${test.file.edit.path}\0${text}`;
  const keys: ((test: TestCase) => string)[] = [
    (test) => inFile(test, `${test.fullName}\0${test.body}`),
    (test) => inFile(test, `${test.name}\0${codeOf(test)}`),
    (test) => inFile(test, test.fullName),
    (test) => `${test.name}\0${codeOf(test)}`,
    (test) => inFile(test, test.name),
    codeOf,
  ];
  for (const keyOf of keys) {
    if (gone.length === 0 || fresh.length === 0) break;
    const waiting = groupBy(fresh.toReversed(), keyOf);
    for (const test of gone) {
      const next = waiting.get(keyOf(test))?.pop();
      if (next) successors.set(test, next);
    }
    settle();
  }
  gone = gone.filter(({ isLeaf }) => isLeaf);
  if (gone.length === 0 || after.length === 0) return { successors, folded: new Set() };
  for (const [test, next] of similarPairs(gone, fresh)) successors.set(test, next);
  settle();
  // In another group, the same code may run with another setup. There it is a copy only under the same name.
  const copyKeys = (test: TestCase): string[] =>
    [test.name, test.parent?.fullName ?? ''].map((place) => inFile(test, `${place}\0${codeOf(test)}`));
  const poorer = new Set(gone.map(({ file }) => file.edit));
  const staying = new Set(after.flatMap(({ edit, cases }) => (poorer.has(edit) ? cases.flatMap(copyKeys) : [])));
  const copies = gone.filter((test) => copyKeys(test).some((key) => staying.has(key)));
  return { successors, folded: new Set([...copies, ...foldedAmong(gone, after)]) };
}

const codeOf = ({ body }: TestCase): string => body.replace(/[\s;,'"]+/g, '');

/** `addsTax`, `adds_tax` and "adds tax" have the same words. */
const partsOf = (name: string): Set<string> =>
  new Set(
    (name.match(/\p{Lu}?\p{Ll}+|[\p{L}\p{N}]+/gu) ?? [])
      .map((part) => part.toLowerCase())
      .filter((part) => part !== 'test'),
  );

function likeness(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let shared = 0;
  for (const each of a) if (b.has(each)) shared++;
  return shared === 0 ? 0 : (2 * shared) / (a.size + b.size);
}

/** Finds the items that share the rarest of some words. */
function indexOf<T>(
  items: readonly T[],
  wordsOf: (item: T) => Iterable<string>,
): (words: Iterable<string>, most: number) => T[] {
  const index = new Map<string, T[]>();
  for (const item of items) {
    for (const word of wordsOf(item)) {
      const list = index.get(word);
      if (list) list.push(item);
      else index.set(word, [item]);
    }
  }
  return (words, most) => {
    const lists = [...words].map((word) => index.get(word) ?? []).sort((a, b) => a.length - b.length);
    const found = new Set<T>();
    for (const list of lists) for (const item of list) if (found.add(item).size >= most) return [...found];
    return [...found];
  };
}

/** One for one, and the most alike first. */
function similarPairs(gone: readonly TestCase[], fresh: readonly TestCase[]): Map<TestCase, TestCase> {
  const describe = (test: TestCase) => {
    const words = wordsIn(test.body);
    // Pairs of words tell tests apart that only share their vocabulary.
    const code = new Set([...words, ...words.slice(1).map((word, at) => `${words[at]} ${word}`)]);
    return { test, code, title: partsOf(test.name) };
  };
  const described = fresh.map(describe);
  const sharing = indexOf(described, ({ test, code }) => [test.name, ...code]);
  const byFile = groupBy(described, ({ test }) => test.file.edit);
  const most = Math.min(CANDIDATES, Math.ceil(COMPARISONS / gone.length));
  const scored = gone.map(describe).flatMap((old) => {
    const beside = byFile.get(old.test.file.edit)?.slice(0, most) ?? [];
    return unique([...beside, ...sharing([old.test.name, ...old.code], most)]).flatMap((next) => {
      const [code, title] = [likeness(old.code, next.code), likeness(old.title, next.title)];
      const keepsTitle = title >= 0.8 || (old.title.size > 1 && [...old.title].every((part) => next.title.has(part)));
      const isAlike = code >= 0.75 || (code >= 0.5 && title >= 0.5) || (code >= 0.25 && keepsTitle);
      return isAlike ? { old: old.test, next: next.test, score: 2 * code + title } : [];
    });
  });
  const [pairs, taken] = [new Map<TestCase, TestCase>(), new Set<TestCase>()];
  for (const { old, next } of scored.sort((a, b) => b.score - a.score)) {
    if (pairs.has(old) || taken.has(next)) continue;
    pairs.set(old, next);
    taken.add(next);
  }
  return pairs;
}

/** Those whose values are in the lines that one file gains, and whose other words are in that file. */
function foldedAmong(gone: readonly TestCase[], after: readonly TestFile[]): TestCase[] {
  const files = after
    .filter(({ cases }) => cases.length > 0)
    .map(({ edit, source }) => ({
      all: new Set(wordsIn(source.code)),
      // Code that is commented out has not moved.
      added: new Set(linesOn(edit, 'after').flatMap(({ after }) => wordsIn(source.slice((after ?? 0) - 1)))),
    }));
  const sharing = indexOf(files, ({ added }) => added);
  return gone.filter(({ file, name, body, first, last }) => {
    const words = unique(wordsIn(body));
    const names = new Set(wordsIn(file.source.slice(first, last, 'bare')).filter((word) => !/^\d/.test(word)));
    const values = words.filter((word) => !names.has(word));
    const share = (some: string[], among: Set<string>): number =>
      some.filter((word) => among.has(word)).length / some.length;
    // A function that only lost the name or the attribute of a test is no row of a table.
    const telling = values.length > 1 ? values : words;
    return sharing([name, ...telling], 5).some(
      ({ all, added }) => share(telling, added) >= 0.85 && share(words, all) >= 0.8,
    );
  });
}
