// The virtual environment of one root, in its store.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { quote } from 'shlex';
import { globSync } from 'tinyglobby';
import * as z from 'zod';
import type { RootRequest } from '@/lib/engine/ecosystems/protocol';
import { askTool, Failure, tryTool } from '@/packs/support/script';
import { findProgram, StandIns } from '@/packs/support/stand-ins';
import { normalise, parseRequirement, type Requirement } from './requirements';

/** A pytest plugin. Another Python has its own copies of the project and of its upstreams. */
const GUARD = `import os
import sys

homes = [os.path.join(os.path.realpath(home), "") for home in HOMES]
places = [sys.prefix] + [place for place in sys.path if place.endswith("site-packages")]
if not any(os.path.join(os.path.realpath(place), "").startswith(tuple(homes)) for place in places):
    sys.stderr.write(
        "This pytest runs in %s, outside the stage's environment, so it would not test this change. "
        "Add pytest to the project's dependencies, and call it as pytest.\\n" % sys.prefix
    )
    raise SystemExit(127)

# A gate that sets PYTHONPATH itself has dropped the folder that loads this.
if "deck_report" not in sys.modules and os.path.exists(REPORTER):
    plugin = sys.modules["deck_report"] = type(sys)("deck_report")
    with open(REPORTER) as source:
        exec(compile(source.read(), "<deck_report>", "exec"), plugin.__dict__)
    pytest_plugins = ["deck_report"]
`;
const GUARD_MODULE = 'deck_stage_guard';
const DEEPEST_ENVIRONMENT = 6;

/** Prints the wheel of pip that comes with Python, which can run as it is. */
const BUNDLED_PIP = `import glob, os, sysconfig
for place in [sysconfig.get_config_var("WHEEL_PKG_DIR") or "", os.path.join(sysconfig.get_path("stdlib"), "ensurepip", "_bundled")]:
    print(*glob.glob(os.path.join(glob.escape(place), "pip-*.whl"))[:1] if place else [])
`;

/** uv does not read pip's settings, and would look for private packages on the public index. */
function onlyPipKnowsIndex(root: string): boolean {
  const config = process.env.XDG_CONFIG_HOME ?? path.join(homedir(), '.config');
  const isSet = (pattern: RegExp): boolean => Object.keys(process.env).some((name) => pattern.test(name));
  const uvFiles = [`${root}/uv.lock`, `${root}/uv.toml`, `${config}/uv/uv.toml`, '/etc/uv/uv.toml'];
  if (isSet(/^UV_(?:\w*INDEX\w*|FIND_LINKS|CONFIG_FILE)$/) || uvFiles.some(existsSync)) return false;
  const pipFiles = [
    process.env.PIP_CONFIG_FILE ?? '',
    `${config}/pip/pip.conf`,
    `${homedir()}/.pip/pip.conf`,
    '/etc/pip.conf',
  ];
  const namesIndex = (file: string): boolean =>
    /^(?:[\w-]*index[-_]url|find[-_]links)/m.test(readFileSync(file, 'utf8'));
  return isSet(/^PIP_(?:\w*INDEX_URL|FIND_LINKS)$/) || pipFiles.filter(existsSync).some(namesIndex);
}

export class Environment {
  readonly dir: string;
  readonly python: string;
  readonly standIns: StandIns;
  /** Undefined where pip does the work. */
  readonly uv: string | undefined;

  constructor(
    readonly root: string,
    readonly store: string,
  ) {
    this.dir = path.join(store, 'env');
    this.python = path.join(this.dir, 'bin', 'python');
    this.uv = onlyPipKnowsIndex(root) ? undefined : findProgram('uv');
    this.standIns = new StandIns(root, store, 'DECK_PYTHON_ROOT');
  }

  private get vars(): Record<string, string> {
    return {
      ...{ VIRTUAL_ENV: this.dir, UV_PROJECT_ENVIRONMENT: this.dir, UV_SYSTEM_PYTHON: '0' },
      // Poetry overlooks an active environment while conda's base is active too.
      CONDA_DEFAULT_ENV: '',
      ...{ PYTHONPATH: path.join(this.store, 'guard'), PYTEST_PLUGINS: GUARD_MODULE },
      // The environments that these make are removed between runs, and `prove` finds them.
      ...{ TOX_WORK_DIR: path.join(this.root, '.tox'), HATCH_DATA_DIR: path.join(this.root, '.hatch') },
      TOX_OVERRIDE: [process.env.TOX_OVERRIDE, 'testenv.pass_env+=PYTHONPATH,DECK_REPORTS'].filter(Boolean).join(';'),
    };
  }

  create(): void {
    if (this.uv) this.run('uv venv', this.uv, ['venv', this.dir]);
    else this.run('python3 -m venv', 'python3', ['-m', 'venv', this.dir]);
    this.write(`guard/${GUARD_MODULE}.py`, this.guard);
    this.addGuard([this.dir]);
    const [site = ''] = sitesOf(this.dir);
    // uv leaves pip out, and the next one on PATH would install into the person's own Python.
    if (this.uv) writeFileSync(path.join(site, 'bundled-pip.pth'), askTool(this.python, ['-I', '-c', BUNDLED_PIP]));
  }

  private get guard(): string {
    const reporter = path.join(process.argv[1] ?? '', '../../reporter/deck_report.py');
    const values: Record<string, unknown> = { HOMES: [this.dir, this.root], REPORTER: reporter };
    return GUARD.replace(/HOMES|REPORTER/g, (name) => JSON.stringify(values[name]));
  }

  /** Lets pytest start in these environments under a gate that sets PYTHONPATH itself. */
  addGuard(environments: readonly string[]): void {
    for (const site of environments.flatMap((dir) => sitesOf(path.resolve(this.root, dir))))
      writeFileSync(path.join(site, `${GUARD_MODULE}.py`), this.guard);
  }

  /** The environments that tox, nox or a gate itself has made, by their paths from the root. */
  others(): string[] {
    const options = { cwd: this.root, dot: true, deep: DEEPEST_ENVIRONMENT, followSymbolicLinks: false };
    return globSync('**/pyvenv.cfg', { ...options, ignore: ['**/{.git,node_modules}/**'] }).map(path.dirname);
  }

  get path(): string[] {
    return [this.standIns.dir, path.join(this.dir, 'bin')];
  }

  /** Whether uv or Poetry, left to install by itself, would bring a published copy back or write a new lockfile. */
  holdsBack(tool: string, { links }: RootRequest): boolean {
    return links.length > 0 || !existsSync(path.join(this.root, `${tool}.lock`));
  }

  /** Returns the variables for the gates, with the given ones. */
  activate(request: RootRequest, more: Record<string, string> = {}): Record<string, string> {
    const { PYTHONPATH = '', ...vars } = this.vars;
    const own = { ...vars, ...more, UV_NO_SYNC: this.holdsBack('uv', request) ? '1' : '0' };
    return { ...this.standIns.setVariables(own, { PYTHONPATH, PATH: this.path.join(':') }), PYTHONPATH };
  }

  /** Returns the file's path. */
  write(name: string, text: string): string {
    const file = path.join(this.store, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, `${text}\n`);
    return file;
  }

  /** Writes a list of requirements. Returns its address, since uv splits a path at its spaces. */
  list(name: string, lines: readonly string[]): string {
    return pathToFileURL(this.write(name, lines.join('\n'))).href;
  }

  /** Fails with the tool's own reason, under a short title. */
  run(title: string, program: string, args: readonly string[], vars: Record<string, string> = {}): void {
    console.log(`$ ${[program, ...args].map(quote).join(' ')}`);
    const all = { ...this.vars, PIP_DISABLE_PIP_VERSION_CHECK: '1', NO_COLOR: '1', ...vars };
    const { ok, stdout, stderr } = tryTool(program, args, { cwd: this.root, vars: all });
    const output = `${stdout}${stderr}`.trim();
    if (output) console.log(output);
    if (ok) return;
    const reason = /^\s*(?:error:|×)\s*(.+(?:\n +\S.*)*)/im.exec(output)?.[1] ?? output.split('\n').at(-1) ?? '';
    throw new Failure(`${title} did not succeed: ${reason.replace(/\s+/g, ' ')}`);
  }

  pip(command: 'install' | 'uninstall', args: readonly string[], vars: Record<string, string> = {}): void {
    const option = command === 'install' ? '--no-compile' : '-y';
    if (this.uv) this.run(`uv pip ${command}`, this.uv, ['pip', command, '--python', this.python, ...args], vars);
    else this.run(`pip ${command}`, this.python, ['-m', 'pip', command, option, ...args], vars);
  }

  /** Installs these and nothing else, also over the same version. */
  replace(args: readonly string[], vars: Record<string, string> = {}): void {
    if (args.length > 0) this.pip('install', ['--no-deps', '--force-reinstall', ...args], vars);
  }

  remove(names: readonly string[]): void {
    if (names.length > 0) this.pip('uninstall', names);
  }

  installed(): Distribution[] {
    return sitesOf(this.dir).flatMap(distributionsIn);
  }
}

export const sitesOf = (environment: string): string[] =>
  globSync('lib/*/site-packages', { cwd: environment, onlyDirectories: true, expandDirectories: false }).map((site) =>
    path.resolve(environment, site),
  );

export interface Distribution {
  name: string;
  version: string;
  /** Its `.dist-info` folder. */
  info: string;
  requires: Requirement[];
  /** The folder that it was installed from. */
  folder: string | undefined;
  isEditable: boolean;
}

const originSchema = z.object({ url: z.string(), dir_info: z.object({ editable: z.boolean().optional() }).optional() });

/** Of a `site-packages`, or of an unpacked wheel. */
export function distributionsIn(site: string): Distribution[] {
  return globSync('*.dist-info/METADATA', { cwd: site }).map((file) => {
    const info = path.join(site, path.dirname(file));
    const [head = ''] = readFileSync(path.join(site, file), 'utf8').split(/\r?\n\r?\n/);
    const values = (key: string): string[] =>
      [...head.matchAll(new RegExp(`^${key}: *(.*)`, 'gm'))].map(([, value = '']) => value);
    const originFile = path.join(info, 'direct_url.json');
    const origin = existsSync(originFile)
      ? originSchema.parse(JSON.parse(readFileSync(originFile, 'utf8')))
      : undefined;
    return {
      ...{ info, name: normalise(values('Name')[0] ?? ''), version: values('Version')[0] ?? '' },
      requires: values('Requires-Dist').flatMap((line) => parseRequirement(line, site) ?? []),
      ...{
        folder: origin?.dir_info && path.resolve(fileURLToPath(origin.url)),
        isEditable: origin?.dir_info?.editable ?? false,
      },
    };
  });
}

type Asked = Pick<Requirement, 'name' | 'extras'>;

/**
 * What some distributions require of others, when they are asked for with the given extras. The installer is left to
 * judge the markers, except for `extra`, which it knows only inside a distribution.
 */
export function requiredBy(distributions: readonly Distribution[], asked: readonly Asked[]): Requirement[] {
  return reachedFrom(distributions, [...distributions.map(({ name }) => ({ name, extras: [] })), ...asked]);
}

/** The same, of those alone that are asked for and that these lead to. */
export function reachedFrom(distributions: readonly Distribution[], asked: readonly Asked[]): Requirement[] {
  const found: Requirement[] = [];
  const done = new Set<string>();
  const visit = ({ name, extras }: Asked): void => {
    const requires = distributions.find((each) => each.name === name)?.requires ?? [];
    for (const extra of ['', ...extras]) {
      if (done.has(`${name} ${extra}`)) continue;
      done.add(`${name} ${extra}`);
      for (const need of requires) {
        const named = [...need.marker.matchAll(EXTRA)].map(([, each = '']) => normalise(each));
        if (extra ? !named.includes(extra) : named.length > 0) continue;
        found.push({ ...need, marker: need.marker.replace(EXTRA, 'os_name != ""') });
        visit(need);
      }
    }
  };
  for (const each of asked) visit(each);
  return found;
}

const EXTRA = /extra\s*==\s*["']([^"']*)["']/g;
