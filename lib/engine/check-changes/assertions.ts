import type { DiffLine } from '@/lib/engine/diffs/schema';
import type { Patterns } from '@/lib/engine/packs/patterns';
import { groupBy, plural, unique } from '@/lib/system/words';
import type { ChangeSet } from './change-set';
import { finding, linesOn, linesWithin, subject, surplus, textsOf } from './finding';
import type { CheckChange } from './schema';
import { between, countUpTo, type Lines, shortened } from './source';
import type { Marker, TestCase, TestFile } from './test-file';

interface Assertion extends Marker {
  /** Its line from where it begins, so that it is the same inside a wrapper. */
  code: string;
  /** How many guards can keep it from failing its test. */
  guards: number;
}

/** A condition, a handler or an exit, with the lines whose failure it can prevent or swallow. */
interface Guard extends Lines {
  line: number;
}

interface Assertions {
  within(test: TestCase): Assertion[];
  guards: Guard[];
  /** The lines that check nothing. */
  idle: Set<number>;
}

const byLine = (a: { line: number }, b: { line: number }): number => a.line - b.line;
const lineOf = ({ line }: { line: number }): number => line;

function assertionsIn(file: TestFile): Assertions {
  const { source } = file;
  const idle = new Set(file.markers('idle').map(lineOf));
  const markers = file
    .markers('assertion')
    .filter(({ line }) => !idle.has(line))
    .sort(byLine);
  const guards = guardsIn(file, markers);
  const [starts, ends] = [guards.map(({ first }) => first), guards.map(({ last }) => last)].map((lines) =>
    lines.sort((a, b) => a - b),
  );
  const all = markers.map((marker) => {
    const text = source.slice(marker.line);
    const [code = ''] = text.slice(Math.max(0, text.indexOf(marker.text))).split(';');
    const open = countUpTo(starts ?? [], Number, marker.line) - countUpTo(ends ?? [], Number, marker.line - 1);
    return { ...marker, code: code.replace(/[\s}]+/g, ''), guards: open };
  });
  return { within: ({ first, last }) => between(all, lineOf, first, last), guards, idle };
}

function guardsIn(file: TestFile, assertions: readonly Marker[]): Guard[] {
  const { source } = file;
  const conditions = file.markers('condition').map(({ line }) => ({ ...source.declarationAt(line), line }));
  const handlers = file.markers('handler').map(({ line }) => ({ line, first: source.startOfClause(line), last: line }));
  const isCondition = new Set(conditions.map(lineOf));
  const exits = file.markers('exit').flatMap(({ line }) => {
    let block = source.parentOf(line);
    // A branch that has checked something is one of the test's cases.
    if (isCondition.has(block) && between(assertions, lineOf, block, line).length > 0) return [];
    while (isCondition.has(block)) block = source.parentOf(block);
    return { line, first: line + 1, last: block < 0 ? source.lastLine : source.endOf(block) };
  });
  return [...conditions, ...handlers, ...exits].filter(({ first, last }) => first <= last);
}

interface Pair {
  old: TestCase;
  next: TestCase;
  before: Assertion[];
  after: Assertion[];
}

/** What becomes of the assertions of the tests that stay. */
export function findAssertionChanges(
  files: readonly TestFile[],
  successors: ReadonlyMap<TestCase, TestCase>,
): CheckChange[] {
  const known = new Map<TestFile, Assertions>();
  const read = (file: TestFile): Assertions => {
    const found = known.get(file) ?? assertionsIn(file);
    known.set(file, found);
    return found;
  };
  return files.flatMap((file) => {
    const pairs = file.cases.flatMap((old): Pair[] => {
      const next = successors.get(old);
      if (!old.isLeaf || !next || (next.file.edit === file.edit && file.edit.lines?.length === 0)) return [];
      return [{ old, next, before: read(file).within(old), after: read(next.file).within(next) }];
    });
    // One that is skipped has been told of, or checked nothing before.
    const running = pairs.filter(
      ({ old, next }) => next.skips.length <= old.skips.length && next.skips.every((skip) => skip.isConditional),
    );
    // An assertion that is added again has moved, to another test or into a helper.
    const added = new Set(
      unique(pairs.map(({ next }) => next.file)).flatMap(({ edit, source }) =>
        linesOn(edit, 'after').map(({ after }) => source.slice((after ?? 0) - 1).trim()),
      ),
    );
    const emptied = running.filter((pair) => isEmptied(pair, read(pair.next.file).idle, added));
    const others = pairs.filter((pair) => pair.next.body !== pair.old.body && !emptied.includes(pair));
    return [
      ...emptiedTests(file, emptied),
      ...[...groupBy(running, ({ next }) => next.file)].flatMap(([next, group]) =>
        guardedTests(next, group, read(next).guards),
      ),
      ...lostAssertions(file, others),
    ];
  });
}

const callsIn = (code: string): string[] => code.match(/[\w$]+(?=!?\()/g) ?? [];

/** A new call may be a helper that asserts. */
function isEmptied({ old, next, before, after }: Pair, idle: ReadonlySet<number>, added: ReadonlySet<string>): boolean {
  if (before.length === 0 || after.length > 0) return false;
  if (before.some(({ line }) => added.has(old.file.source.slice(line).trim()))) return false;
  const calls = new Set(callsIn(old.file.source.slice(old.first, old.last, 'bare')));
  return next.file.source
    .slice(next.head, next.last, 'bare')
    .split('\n')
    .every((code, at) => at === 0 || idle.has(next.head + at) || callsIn(code).every((call) => calls.has(call)));
}

function emptiedTests({ edit }: TestFile, pairs: readonly Pair[]): CheckChange[] {
  if (pairs.length === 0) return [];
  const tests = pairs.map(({ old }) => old.name);
  const summary = `${subject('test', tests, 'asserts', 'assert')} nothing any more.`;
  const [old, next] = [pairs.map((pair) => pair.old), pairs.map((pair) => pair.next)];
  const inPlace = next.filter(({ file }) => file.edit === edit);
  const shown = new Set([...linesWithin(edit, 'before', old), ...linesWithin(edit, 'after', inPlace)]);
  const lines = (edit.lines ?? []).filter((line) => shown.has(line));
  return [
    finding({ kind: 'test_deleted', file: edit.path, summary, lines, about: [...tests, ...textsOf(lines)], tests }),
  ];
}

/** A test that gains assertions has got another case, such as for another system. */
function guardedTests({ edit, source }: TestFile, pairs: readonly Pair[], guards: readonly Guard[]): CheckChange[] {
  const guarded = pairs.flatMap(({ next, before, after }) => {
    if (after.filter(({ line }) => !source.isAttribute(line)).length > before.length) return [];
    const [then, now] = [before, after].map((all) => groupBy(all, ({ code }) => code));
    const least = (all: readonly Assertion[] = []): number => Math.min(...all.map((each) => each.guards));
    const assertions = [...(now ?? [])].flatMap(([code, all]) => (least(all) > least(then?.get(code)) ? all : []));
    const around = guards.filter(({ first, last }) => between(assertions, lineOf, first, last).length > 0);
    return around.length > 0 ? { name: next.name, around } : [];
  });
  const ranges = guarded.flatMap(({ around }) => around.map(({ line }) => ({ first: line, last: line })));
  if (ranges.length === 0) return [];
  const tests = guarded.map(({ name }) => name);
  const summary = `${subject('test', tests, 'has', 'have')} an assertion that can now be passed over, or fail unnoticed.`;
  const lines = linesWithin(edit, 'after', ranges);
  const about = [...tests, ...textsOf(lines)];
  return [finding({ kind: 'test_skipped', file: edit.path, summary, lines, about, tests })];
}

/** Snapshots are generated, so the diff folds them, and one that was updated over a fault would go unseen. */
export function findSnapshotChanges({ files }: ChangeSet, patterns: Patterns): CheckChange[] {
  const markers = patterns.markers.filter(({ means }) => means === 'snapshot');
  return files.flatMap((file) => {
    const marker = markers.find((each) => each.matches(file.path));
    const isRecorded = ({ text }: DiffLine): boolean => marker?.pattern.test(shortened(text)) ?? false;
    const lines = marker && !file.isRemoved ? (file.lines ?? []).filter(isRecorded) : [];
    if (!lines.some(({ after }) => after === null)) return [];
    const summary = 'This snapshot changes, so its tests expect something else.';
    return finding({ kind: 'assertion', file: file.path, summary, lines, about: textsOf(lines) });
  });
}

function lostAssertions(file: TestFile, pairs: readonly Pair[]): CheckChange[] {
  const poorer = pairs.filter(({ before, after }) => before.length > after.length);
  const ranges = poorer.flatMap(({ before }) => before).map(({ line }) => ({ first: line, last: line }));
  const added = unique([file, ...pairs.map(({ next }) => next.file)]).flatMap(({ edit }) => linesOn(edit, 'after'));
  const lines = surplus(linesWithin(file.edit, 'before', ranges), added, ({ text }) => text.trim());
  const net = pairs.reduce((sum, { before, after }) => sum + before.length - after.length, 0);
  if (net <= 0 || lines.length === 0) return [];
  const tests = poorer.map(({ old }) => old.name);
  const summary = `${subject('test', tests, 'loses', 'lose')} ${plural(net, 'assertion')}.`;
  return [finding({ kind: 'assertion', file: file.edit.path, summary, lines, about: textsOf(lines), tests })];
}
