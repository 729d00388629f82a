import { captured } from '@/lib/engine/packs/expression';
import { fileMatcher, type Pattern, type Patterns } from '@/lib/engine/packs/patterns';
import { cached } from '@/lib/system/cache';
import { groupBy } from '@/lib/system/words';
import type { EditedFile } from './change-set';
import { nameOf } from './finding';
import { between, countUpTo, languageOf, Source, wordsIn } from './source';

export interface Marker {
  line: number;
  /** The last line of its match. */
  last: number;
  text: string;
}

export interface Skip extends Marker {
  isConditional: boolean;
  /** The words of it and of its condition, without those of its reason. */
  words: string[];
  reason: string;
}

/** A test, or a group of them. */
export interface TestCase {
  file: TestFile;
  name: string;
  /** With the names of the groups around it. */
  fullName: string;
  first: number;
  head: number;
  last: number;
  parent: TestCase | undefined;
  /** It is a test, and holds no other. */
  isLeaf: boolean;
  /** Its code without its name. */
  body: string;
  /** Its own, and those of its groups and its file. */
  skips: Skip[];
}

export interface TestFile {
  edit: EditedFile;
  path: string;
  source: Source;
  cases: TestCase[];
  /** It declares no test in a known way, and is one itself. */
  isOneTest: boolean;
  markers(means: Pattern<'markers'>['means']): Marker[];
}

export function testPatternOf(patterns: Patterns, file: string): Pattern<'tests'> | undefined {
  const alsoIn = (tests: Pattern<'tests'>) =>
    cached(`also_in ${tests.id}`, [tests], () => fileMatcher(tests.also_in ?? []));
  const found = patterns.tests.findLast((tests) => tests.matches(file) || alsoIn(tests)(file));
  return found && patterns.isSearched(file) ? found : undefined;
}

export function readTestFile(patterns: Patterns, edit: EditedFile, path: string, text: string): TestFile | undefined {
  const pattern = testPatternOf(patterns, path);
  if (!pattern) return undefined;
  const source = new Source(text, languageOf(patterns, path));
  const markers = (means: Pattern<'markers'>['means']): Marker[] =>
    patterns.markers
      .filter((marker) => marker.means === means && marker.matches(path))
      .flatMap(({ pattern, unless }) =>
        source.find(pattern, means === 'skip_file').filter((match) => !unless.test(match.text)),
      )
      .map((match) => {
        const text = captured(match).trim();
        const index = match.index + match.text.trimStart().lastIndexOf(text);
        return { line: source.lineAt(index), last: source.lineAt(index + text.length - 1), text };
      });
  const file: TestFile = { edit, path, source, cases: [], isOneTest: false, markers };
  file.cases = casesIn(file, pattern);
  if (file.cases.length === 0 && patterns.kindOf(path) === 'test') {
    const assertions = markers('assertion');
    file.isOneTest = pattern.matches(path)
      ? assertions.length > 0 || !pattern.test.source
      : assertions.some(({ line }) => source.indentOf(line) === 0);
    const whole = { first: 0, head: 0, last: source.lastLine, parent: undefined, isLeaf: true, body: source.code };
    if (file.isOneTest) file.cases = [{ file, name: nameOf(path), fullName: '', skips: [], ...whole }];
  }
  for (const marker of markers('skip_file')) applySkip(file, marker, file.cases);
  for (const marker of markers('skip')) applySkip(file, marker, skippedBy(file, marker));
  if (pattern.shadows) skipShadowed(file);
  return file;
}

/** A copy that kept its name takes the place of the test that it was made from. */
function skipShadowed({ source, cases }: TestFile): void {
  for (const namesakes of groupBy(cases, ({ fullName }) => fullName).values()) {
    if (namesakes.length < 2) continue;
    for (const group of groupBy(namesakes, ({ head }) => source.parentOf(head)).values()) {
      const { head: line, name } = group.at(-1) ?? group[0];
      const skip = { line, last: line, text: name, isConditional: false, words: [name], reason: '' };
      for (const { head, last } of group.slice(0, -1))
        for (const each of between(cases, (test) => test.head, head, last)) each.skips.push(skip);
    }
  }
}

function casesIn(file: TestFile, { test, suite, name: named }: Pattern<'tests'>): TestCase[] {
  const { source } = file;
  const starts = [
    ...source.find(test).map((match) => ({ match, isLeaf: true })),
    ...source.find(suite).map((match) => ({ match, isLeaf: false })),
  ].sort((a, b) => a.match.index - b.match.index);
  const cases: TestCase[] = [];
  for (const { match, isLeaf } of starts) {
    const lines = source.declarationAt(match.line);
    const previous = cases.at(-1);
    // Two attributes may each say that it is a test.
    if (previous?.head === lines.head && previous.first < lines.head) continue;
    const text = source.code.slice(match.index, source.startOf(lines.last + 1));
    const [found] = named.all(text);
    const name = found ? captured(found) : match.text.trim();
    let parent = previous;
    while (parent && (parent.last < lines.head || (parent.head === lines.head && parent.isLeaf)))
      parent = parent.parent;
    if (parent) parent.isLeaf = false;
    const body = source.slice(lines.first, lines.last).replace(name, '');
    cases.push({
      file,
      name,
      fullName: `${parent?.fullName ?? ''}\n${name}`,
      ...lines,
      parent,
      isLeaf,
      body,
      skips: [],
    });
  }
  return cases;
}

/** The innermost one that holds a line. */
export function caseAt({ cases }: TestFile, line: number): TestCase | undefined {
  let found: TestCase | undefined = cases[countUpTo(cases, ({ first }) => first, line) - 1];
  while (found && found.last < line) found = found.parent;
  return found;
}

function skippedBy(file: TestFile, { line }: Marker): TestCase[] {
  const { source, cases } = file;
  const within = (first: number, last: number) => between(cases, ({ head }) => head, first, last);
  const owner = caseAt(file, line);
  if (owner) return within(owner.head, owner.last);
  const { head, last } = source.outermostAt(line);
  const held = within(head, last);
  if (held.length > 0) return held;
  // It stands in a helper, which skips the tests that name it, or in a hook, which nothing names.
  const helper = /(\w+)\s*[(=]/.exec(source.slice(head, head, 'bare'))?.[1];
  const uses = (text: string): number => wordsIn(text).filter((word) => word === helper).length;
  return uses(source.code) > uses(source.slice(head, last)) ? cases.filter(({ body }) => uses(body) > 0) : cases;
}

function applySkip(file: TestFile, marker: Marker, cases: readonly TestCase[]): void {
  const { source } = file;
  const owner = caseAt(file, marker.line);
  const isInHead = owner?.head === marker.line && !source.isAttribute(marker.line);
  const parent = source.parentOf(marker.line);
  const opening = parent > (owner?.head ?? -1) ? source.slice(parent) : '';
  const statement = source.slice(marker.line, source.endOf(marker.line)).trim() || marker.text;
  const text = isInHead ? marker.text : `${opening}\n${statement}`;
  // A string with a space is taken for the reason.
  const reason = text.match(/"[^"\n]*"|'[^'\n]*'/g)?.findLast((string) => string.includes(' ')) ?? '';
  const condition = reason ? text.replace(reason, '""') : text;
  // A helper may have returned before it comes to the skip.
  const helper = owner || parent < 0 ? '' : source.slice(source.outermostAt(parent).head, marker.line, 'bare');
  const skip = {
    ...marker,
    reason: reason.slice(1, -1),
    isConditional: source.language?.conditions.test(`${condition}\n${helper}`) ?? false,
    words: [...wordsIn(condition), ...(condition.match(/[!<>=]=|[!<>]/g) ?? [])],
  };
  for (const each of cases) each.skips.push(skip);
}
