// One root on the stage, and how Maven is started in it.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { quote } from 'shlex';
import type { StepAnswer } from '@/lib/engine/ecosystems/protocol';
import { Failure, tryTool } from '@/packs/support/script';
import { findProgram, StandIns } from '@/packs/support/stand-ins';
import { type Model, Models } from './model';
import { Repository } from './repository';

const OTHER_REPOSITORY = /-Dmaven\.repo\.local=(?:"[^"]*"|\S*)/g;
const UNRESOLVED =
  /Could not resolve dep|Failed to collect dep|could not be resolved|Non-resolvable|Failed to read artifact desc/;
const NOT_FOUND = 127;

export const programIn = (dir: string): string =>
  existsSync(path.join(dir, 'mvnw')) ? path.resolve(dir, 'mvnw') : 'mvn';

export class Reactor {
  readonly repository: Repository;
  readonly modules: Model[];
  /** Those that Maven builds whatever the profiles. */
  readonly listed: Model[];

  constructor(
    readonly dir: string,
    readonly store: string,
  ) {
    const models = new Models();
    const root = models.at(dir);
    this.modules = root ? models.reactorOf(root) : [];
    this.listed = root ? models.reactorOf(root, false) : [];
    const [problem] = models.problems;
    if (problem && !root) throw problem;
    this.repository = new Repository(path.join(store, 'repository'));
  }

  private get option(): string {
    return `-Dmaven.repo.local=${this.repository.dir}`;
  }

  /** Makes every Maven that a gate starts use this repository, whichever other one the project or the machine names. */
  redirect(): Partial<StepAnswer> {
    // Java itself reads this one, so it holds for a wrapper, under a .mavenrc that sets MAVEN_OPTS, and with spaces.
    const vars: Record<string, string> = {
      JAVA_TOOL_OPTIONS: `${process.env.JAVA_TOOL_OPTIONS ?? ''} "${this.option}"`.trim(),
    };
    for (const name of ['MAVEN_OPTS', 'MAVEN_ARGS', 'MAVEN_CONFIG', 'MAVEN_CLI_OPTS', 'JDK_JAVA_OPTIONS']) {
      const value = process.env[name];
      if (value?.match(OTHER_REPOSITORY)) vars[name] = value.replace(OTHER_REPOSITORY, '');
    }
    const standIns = new StandIns(this.dir, this.store, 'DECK_MAVEN_ROOT');
    const mvn = findProgram('mvn');
    const drop = 'for arg; do shift; case $arg in -Dmaven.repo.local=*) ;; *) set -- "$@" "$arg" ;; esac; done';
    if (mvn) standIns.add('mvn', `${drop}\nexec ${quote(mvn)} ${quote(this.option)} "$@"`);
    return { vars: standIns.setVariables(vars, { PATH: standIns.dir }), path: [standIns.dir] };
  }

  /** Takes another repository out of the project's own options. Returns the files that it has edited. */
  editOptions(isLinked: boolean): string[] {
    // A wrapper passes no stand-in, so in a unit's second root it would use the first one's. Maven 3.8 splits at spaces.
    const tellsWrapper = isLinked && existsSync(path.join(this.dir, '.mvn', 'wrapper')) && !/\s/.test(this.option);
    return ['.mvn/maven.config', '.mvn/jvm.config'].filter((name) => {
      const file = path.join(this.dir, name);
      const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
      const rest = text.replace(OTHER_REPOSITORY, '');
      const edited = tellsWrapper && name.endsWith('maven.config') ? `${this.option}\n${rest}` : rest;
      if (edited !== text) writeFileSync(file, edited);
      return edited !== text;
    });
  }

  /** Goes on after a module fails. Returns Maven's errors, and whether it came as far as the modules. */
  run(args: readonly string[]): { ok: boolean; errors: string[] } {
    const line = ['-B', '--fail-never', this.option, ...args];
    const program = programIn(this.dir);
    console.log(`$ ${program} ${line.join(' ')}`);
    const { ok, stdout, stderr } =
      program === 'mvn'
        ? tryTool(program, line, { cwd: this.dir })
        : tryTool('sh', [program, ...line], { cwd: this.dir });
    const output = stripVTControlCharacters(`${stdout}${stderr}`);
    console.log(output.trim());
    if (!ok && /JAVA_HOME/.test(output) && !output.includes('[INFO]'))
      throw new Failure('Java is not installed', NOT_FOUND);
    const errors = [...output.matchAll(/^\[(?:ERROR|FATAL)\] +(.*\w.*)/gm)].map(([, text = '']) =>
      text.replace(/ -> \[Help.*/, ''),
    );
    return { ok, errors };
  }

  /** Fetches what the modules need, and compiles nothing: code that does not compile is for a gate to find. Returns why not. */
  resolve(): string | undefined {
    const { ok, errors } = this.run(['-U', '-Dmaven.main.skip=true', '-Dmaven.test.skip=true', 'test-compile']);
    // What a sibling attaches, such as a shaded jar, exists only once that is packaged.
    const lacksSibling = (error: string): boolean => {
      const missing = /(?:find artifact|be resolved:|transfer artifact) ([^\s:]+:[^\s:]+):/.exec(error)?.[1];
      return this.modules.some(({ name }) => name === missing);
    };
    const unresolved = errors.find((error) => UNRESOLVED.test(error) && !lacksSibling(error));
    const reason = unresolved?.replace(/^Failed to execute goal .*?on project \S+ /, '');
    return (
      reason ?? (ok ? undefined : (errors.find((error) => / @ /.test(error)) ?? errors[0] ?? 'Maven did not start'))
    );
  }
}
