import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Knowledge } from '@/lib/engine/knowledge';
import { type Ecosystem, readEcosystems } from '@/lib/engine/packs/ecosystems';
import { OWN_OUTPUT, reportGlobs } from '@/lib/engine/packs/schemas/gates';
import { isOnPath, type Variables } from '@/lib/system/environment';
import { unique } from '@/lib/system/words';
import type { Located } from './assemble';
import { requireFewTests, Unreadable } from './formats/parsed';
import { type ParsedAs, parseOutput, parseReport } from './parse';
import { filesMatching, isPattern, ReportReader, type Stamps, sizeOf, writtenSince } from './report-files';

/** Names a folder of the check's own. Each file that is written there is read as a report. */
const REPORTS_DIR = 'DECK_REPORTS';

const OUTPUT = 'its output';

/** What keeps a report from counting. `what` is such as `its report junit.xml`. */
export interface ReportFault {
  kind: 'missing' | 'left over' | 'unreadable' | 'not printed';
  what: string;
  why?: string;
}

export interface Collected {
  reports: (Located & ParsedAs)[];
  /** Of the declared reports. */
  faults: ReportFault[];
  /** Of the files that deck looked for unasked. */
  ignored: ReportFault[];
  /** Whether it has a report of tests, and none that deck could not read or that leaves some out. */
  tellsAllTests: boolean;
}

interface Watched {
  /** The gate's `reports`. */
  declared: readonly string[] | undefined;
  cwd: string;
  /** Where an ecosystem's usual files are looked for. */
  dirs: readonly string[];
  /** Those that the command would get. */
  vars: Variables;
  log: string;
}

/** Gets the reports of a run's checks: those that a gate declares, and those that the ecosystems know how to get. */
export class Collector {
  private readonly ecosystems: Ecosystem[];
  private readonly wrappers = new Map<string, string[]>();
  private scratch: string | undefined;
  private count = 0;

  constructor(private readonly knowledge: Knowledge) {
    this.ecosystems = knowledge.part(readEcosystems).filter(({ reports }) => reports);
  }

  /** Call before the command starts, give it `vars`, and call `collect` when it has ended. */
  watch(check: Watched): { vars: Record<string, string>; collect(): Collected } {
    const { declared, cwd, dirs } = check;
    if (declared?.length === 0)
      return { vars: {}, collect: () => ({ reports: [], faults: [], ignored: [], tellsAllTests: false }) };
    this.scratch ??= mkdtempSync(path.join(tmpdir(), 'deck-reports-'));
    const dir = path.join(this.scratch, String(++this.count));
    mkdirSync(dir, { recursive: true });
    const before = new Map([
      ...reportGlobs(declared).flatMap((glob) => [...filesMatching(cwd, glob)]),
      ...this.usualFiles(dirs),
    ]);
    const logStart = sizeOf(check.log);
    const collect = (): Collected => {
      try {
        return this.collect(check, before, dir, logStart);
      } finally {
        rmSync(dir, { recursive: true, force: true });
      }
    };
    return { vars: { ...this.varsFor(check.vars), [REPORTS_DIR]: dir }, collect };
  }

  close(): void {
    if (this.scratch) rmSync(this.scratch, { recursive: true, force: true });
  }

  private collect(
    { declared = [], cwd, dirs, log }: Watched,
    before: Stamps,
    dir: string,
    logStart: number,
  ): Collected {
    const [reader, seen] = [new ReportReader(), new Set<string>()];
    const [faults, ofUsual, ofHandedIn, ofOutput]: [ReportFault[], ReportFault[], ReportFault[], ReportFault[]] = [
      [],
      [],
      [],
      [],
    ];
    let tests = 0;
    const read = (file: string, parse: (text: string) => ParsedAs[], into: ReportFault[]): Collected['reports'] => {
      if (seen.has(file)) return [];
      seen.add(file);
      try {
        const reports = parse(reader.read(file, file === log ? logStart : 0));
        for (const report of reports) tests += report.tests?.length ?? 0;
        requireFewTests(tests);
        return reports.map((report) => ({ ...report, near: file === log ? cwd : path.dirname(file) }));
      } catch (error) {
        if (!(error instanceof Unreadable)) throw error;
        const name = path.relative(file.startsWith(dir) ? dir : cwd, file);
        into.push({ kind: 'unreadable', what: file === log ? OUTPUT : `its report ${name}`, why: error.message });
        return [];
      }
    };

    const own = reportGlobs(declared).flatMap((glob) => {
      const now = filesMatching(cwd, glob);
      const written = writtenSince(before, now);
      if (written.length === 0)
        faults.push({ kind: now.size > 0 ? 'left over' : 'missing', what: `its report ${glob}` });
      return written.flatMap((file) => read(file, parseReport, faults));
    });
    if (declared.includes(OWN_OUTPUT)) {
      const printed = read(log, parseOutput, faults);
      if (printed.length === 0) faults.push({ kind: 'not printed', what: OUTPUT });
      own.push(...printed);
    }

    // What the gate declares, tests or coverage, is not also taken from elsewhere, where it would count twice.
    const [hasTests, hasCoverage] = [own.some((each) => each.tests), own.some((each) => each.coverage)];
    tests = hasTests ? 0 : tests;
    const handedIn = readdirOrNone(dir).length > 0 ? filesMatching(dir, '*') : [];
    const files = writtenSince(before, new Map([...handedIn, ...this.usualFiles(dirs)]));
    const found = files.flatMap((file) => read(file, parseReport, file.startsWith(dir) ? ofHandedIn : ofUsual));
    const formats = unique(this.ecosystems.flatMap(({ reports }) => reports?.output ?? [])).filter((format) =>
      found.every((each) => each.format !== format),
    );
    if (!hasTests && formats.length > 0) found.push(...read(log, (text) => parseOutput(text, formats), ofOutput));
    const reports = [...own, ...found.filter((each) => !(each.tests ? hasTests : hasCoverage))];
    const isWhole = [...faults, ...(hasTests ? [] : [...ofHandedIn, ...ofOutput])].length === 0;
    const tellsAllTests = isWhole && reports.some((each) => each.tests) && !reports.some((each) => each.isPartial);
    return { reports, faults, ignored: [...ofHandedIn, ...ofUsual], tellsAllTests };
  }

  /** A wildcard means a search, which only a folder with the ecosystem's manifest is worth. */
  private usualFiles(dirs: readonly string[]): Stamps {
    const files = dirs.flatMap((dir) => {
      const names = readdirOrNone(dir);
      const globs = this.ecosystems.flatMap(({ reports, isManifest }) =>
        (reports?.files ?? []).filter((glob) =>
          isPattern(glob) ? names.some(isManifest) : names.includes(glob.split('/')[0] ?? ''),
        ),
      );
      return unique(globs).flatMap((glob) => [...filesMatching(dir, glob)]);
    });
    return new Map(files);
  }

  private varsFor(given: Variables): Record<string, string> {
    const vars: Record<string, string> = {};
    const prepend = (name: string, value: string, separator: string): void => {
      vars[name] = [value, vars[name] ?? given[name]].filter(Boolean).join(separator);
    };
    for (const { reports } of this.ecosystems) {
      for (const [name, value] of Object.entries(reports?.options ?? {})) prepend(name, value, ' ');
      for (const [name, value] of Object.entries(reports?.paths ?? {})) prepend(name, value, ':');
    }
    for (const dir of this.wrappersFor(given.PATH ?? '')) prepend('PATH', dir, ':');
    return { ...vars, DECK_NODE: process.execPath };
  }

  /** A wrapper must not make a program seem installed. */
  private wrappersFor(PATH: string): string[] {
    const env = { ...this.knowledge.env, vars: { PATH } };
    const dirs =
      this.wrappers.get(PATH) ??
      this.ecosystems
        .flatMap(({ reports }) => reports?.wrappers ?? [])
        .filter((dir) => existsSync(dir) && readdirOrNone(dir).every((name) => isOnPath(name, env)));
    this.wrappers.set(PATH, dirs);
    return dirs;
  }
}

/** A gate may have removed the folder. */
function readdirOrNone(dir: string): string[] {
  try {
    return readdirSync(dir);
  } catch {
    return [];
  }
}
