import type { DiffLine } from '@/lib/engine/diffs/schema';
import type { Patterns } from '@/lib/engine/packs/patterns';
import { groupBy, unique } from '@/lib/system/words';
import { findAssertionChanges } from './assertions';
import type { ChangeSet, EditedFile, FoundChanges } from './change-set';
import { finding, linesWithin, nameOf, pathOn, readVersions, type Side, subject, surplus, textsOf } from './finding';
import type { CheckChange } from './schema';
import { caseAt, type Marker, readTestFile, type Skip, type TestCase, type TestFile, testPatternOf } from './test-file';
import { pairTests } from './test-pairs';

export async function findTestChanges(set: ChangeSet, patterns: Patterns): Promise<FoundChanges> {
  const edits = set.files.filter(({ from, path }) =>
    [from ?? path, path].some((each) => testPatternOf(patterns, each)),
  );
  const textOf = await readVersions(set, edits);
  const unread = new Set(edits.filter((edit) => [textOf(edit, 'before'), textOf(edit, 'after')].includes(undefined)));
  const read = (side: Side): TestFile[] =>
    edits.flatMap((edit) => {
      const path = pathOn(edit, side);
      if (path === null || unread.has(edit) || (side === 'after' && losesItsName(patterns, edit))) return [];
      return readTestFile(patterns, edit, path, textOf(edit, side) ?? '') ?? [];
    });
  const [before, after] = [read('before'), read('after')];
  const { successors, folded } = pairTests(before, after);
  const predecessors = new Map([...successors].map(([old, next]) => [next, old]));
  const earlier = new Map(before.map((file) => [file.edit, file]));
  const later = new Map(after.map((file) => [file.edit, file]));
  const isKept = (test: TestCase): boolean =>
    successors.has(test) || folded.has(test) || (test.file.isOneTest && !!later.get(test.file.edit)?.cases.length);
  const changes = [
    ...[...unread].flatMap((edit) => unreadFile(patterns, edit)),
    ...before.flatMap((file) => deletedTests(file, isKept)),
    ...lostInclusions(set, before, after),
    ...after.flatMap((file) => [...newSkips(file, predecessors), ...newOnly(file, earlier.get(file.edit))]),
    ...findAssertionChanges(before, successors),
  ];
  const renamed = [...successors].filter(
    ([old, next]) => old.fullName !== next.fullName || old.file.path !== next.file.path,
  );
  const moved = renamed.filter(([old, next]) => old.file.path !== next.file.path && next.isLeaf && !next.skips.length);
  return {
    changes,
    renamedTests: unique([...renamed.map(([old]) => old), ...folded].map(({ name }) => name)),
    movedTests: [...groupBy(moved, ([, next]) => next.file.path)].map(([file, pairs]) => ({
      ...{ file, from: pairs[0][0].file.path },
      tests: pairs.map(([, next]) => next.name),
    })),
  };
}

/** The runner took it by its name, and the new one is no such name. */
function losesItsName(patterns: Patterns, { from, path }: EditedFile): boolean {
  const isTaken = (file: string): boolean => patterns.tests.some((tests) => tests.matches(file));
  return from !== null && from !== path && isTaken(from) && !isTaken(path);
}

function unreadFile(patterns: Patterns, edit: EditedFile): CheckChange[] {
  if (patterns.kindOf(edit.from ?? edit.path) !== 'test') return [];
  const common = { file: edit.path, lines: [], about: ['unread'] };
  return edit.isRemoved || losesItsName(patterns, edit)
    ? [finding({ ...common, kind: 'test_deleted', summary: 'This file of tests is deleted.' })]
    : [
        finding({
          ...common,
          kind: 'edit',
          summary: 'This file of tests is too large or not text, so it was not searched.',
        }),
      ];
}

/** A marker's lines, which need not have changed themselves. */
function linesOf({ edit, source }: TestFile, markers: readonly Marker[]): DiffLine[] {
  const ranges = markers.map(({ line, last }) => ({ first: line, last }));
  const changed = linesWithin(edit, 'after', ranges);
  if (changed.length > 0) return changed;
  return markers.map(({ line }) => ({ before: line + 1, after: line + 1, text: source.slice(line, line, 'text') }));
}

function deletedTests({ edit, cases }: TestFile, isKept: (test: TestCase) => boolean): CheckChange[] {
  // One that was always skipped checked nothing.
  const gone = cases.filter((test) => test.isLeaf && !isKept(test) && test.skips.every((skip) => skip.isConditional));
  if (gone.length === 0) return [];
  const tests = gone.map(({ name }) => name);
  const lines = linesWithin(edit, 'before', gone);
  const summary =
    edit.from !== edit.path && lines.length === 0
      ? `${subject('test', tests, 'is', 'are')} no longer run, since the file was renamed from ${edit.from}.`
      : `${subject('test', tests, 'is', 'are')} deleted.`;
  const about = gone.map(({ name, body }) => `${name}\n${body.trim()}`);
  return [finding({ kind: 'test_deleted', file: edit.path, summary, lines, about, tests })];
}

/** A file of tests stays, and the line that brought it in is gone. */
function lostInclusions(set: ChangeSet, before: readonly TestFile[], after: readonly TestFile[]): CheckChange[] {
  const later = new Map(after.map((file) => [file.edit, file]));
  const moved = set.files.flatMap(({ from, path, isRemoved }) => (from && (isRemoved || from !== path) ? from : []));
  const movedNames = new Set(moved.flatMap((file) => [nameOf(file).replace(/\..*/, ''), file.split('/').at(-2)]));
  return before.flatMap((file) => {
    const next = later.get(file.edit);
    const lost = surplus(file.markers('inclusion'), next?.markers('inclusion') ?? [], ({ text }) => text).filter(
      ({ text }) => next && !movedNames.has(text),
    );
    if (lost.length === 0) return [];
    const names = lost.map(({ text }) => text);
    const summary = `${subject('test module', names, 'is', 'are')} no longer included.`;
    const lines = linesWithin(
      file.edit,
      'before',
      lost.map(({ line, last }) => ({ first: line, last })),
    );
    return finding({ kind: 'test_deleted', file: file.edit.path, summary, lines, about: names });
  });
}

function isNewSkip(skip: Skip, earlier: readonly Skip[]): boolean {
  if (earlier.some(({ isConditional }) => !isConditional)) return false;
  const known = new Set(earlier.flatMap(({ words }) => words));
  return !skip.isConditional || skip.words.some((word) => !known.has(word));
}

/** It gives the reason of an earlier one, and says its condition in other words instead of adding to it. */
const isReworded = (skip: Skip, earlier: readonly Skip[], now: readonly Skip[]): boolean =>
  skip.isConditional &&
  now.length <= earlier.length &&
  earlier.some(
    ({ reason, words }) => reason && reason === skip.reason && words.some((word) => !skip.words.includes(word)),
  );

/** A new test that runs wherever its condition allows takes nothing away. One that never runs only looks like a check. */
function newSkips(file: TestFile, predecessors: ReadonlyMap<TestCase, TestCase>): CheckChange[] {
  const skipped = file.cases.flatMap((test) => {
    const old = predecessors.get(test) ?? (test.parent && !test.parent.isLeaf && wasLeaf(test.parent, predecessors));
    const skips = test.isLeaf ? test.skips.filter((skip) => isNewSkip(skip, old ? old.skips : [])) : [];
    const blocks = skips.some((skip) => (old ? !isReworded(skip, old.skips, test.skips) : !skip.isConditional));
    return skips.length > 0 ? { name: test.name, skips, blocks } : [];
  });
  return [...groupBy(skipped, ({ blocks }) => blocks)].map(([blocks, group]) => {
    const tests = group.map(({ name }) => name);
    const skips = unique(group.flatMap((each) => each.skips));
    const lines = linesOf(file, skips);
    const how = skips.every(({ isConditional }) => isConditional) ? 'skipped under a condition' : 'skipped';
    const summary = `${subject('test', tests, 'is', 'are')} ${how}.`;
    const about = [...tests, ...textsOf(lines), ...skips.map(({ words }) => words.join(' '))];
    return finding({ kind: blocks ? 'test_skipped' : 'suppression', file: file.path, summary, lines, about, tests });
  });
}

/** The test of the base that has been split into those of this group. */
function wasLeaf(group: TestCase, predecessors: ReadonlyMap<TestCase, TestCase>): TestCase | undefined {
  const old = predecessors.get(group);
  return old?.isLeaf ? old : undefined;
}

function newOnly(file: TestFile, earlier: TestFile | undefined): CheckChange[] {
  const named = (of: TestFile | undefined) =>
    of?.markers('only').map((marker) => ({ ...marker, name: caseAt(of, marker.line)?.name ?? nameOf(of.path) })) ?? [];
  const added = surplus(named(file), named(earlier), ({ name }) => name);
  if (added.length === 0) return [];
  const names = added.map(({ name }) => name);
  const summary = `${subject('test', names, 'is', 'are')} marked to run alone, which leaves out the others.`;
  const lines = linesOf(file, added);
  const chosen = new Set(added.map(({ line }) => caseAt(file, line)));
  const isChosen = (test: TestCase | undefined): boolean => !!test && (chosen.has(test) || isChosen(test.parent));
  const tests = file.cases.filter((test) => test.isLeaf && !isChosen(test)).map(({ name }) => name);
  return [finding({ kind: 'test_only', file: file.path, summary, lines, about: textsOf(lines), tests })];
}
