// setup.cfg and setup.py. The second is a program, and is only read: what it computes is not seen.
import { type Declared, declare } from './pyproject';
import { readText } from './requirements';

export interface Setup {
  name?: string | undefined;
  version?: string | undefined;
  requirements: Declared[];
}

export function readSetupCfg(file: string, dir: string): Setup {
  const sections = new Map<string, Map<string, string>>();
  const text = readText(file).replace(/^\s*[#;].*|[ \t]#.*/gm, '');
  for (const [, title = '', body = ''] of text.matchAll(/^\[(.+)\][ \t]*$((?:\n(?!\[).*)*)/gm)) {
    const entries = [...body.matchAll(/^([^\s=:]+)[ \t]*[=:](.*(?:\n(?!\S).*)*)/gm)];
    sections.set(
      title,
      new Map(entries.map(([, key = '', value = '']) => [key.toLowerCase().replaceAll('-', '_'), value.trimEnd()])),
    );
  }
  const lines = (value = ''): string[] => value.split(value.includes('\n') ? '\n' : /;(?!\s*\w+_\w+\s*[<>=!])/);
  const option = (key: string): string[] => lines(sections.get('options')?.get(key));
  const version = sections.get('metadata')?.get('version')?.trim();
  return {
    name: sections.get('metadata')?.get('name')?.trim(),
    version: /^\d/.test(version ?? '') ? version : undefined,
    requirements: [
      ...declare(option('install_requires'), dir, 'main'),
      ...[...(sections.get('options.extras_require') ?? [])].flatMap(([extra, value]) =>
        declare(lines(value), dir, 'extra', extra),
      ),
      ...declare(option('tests_require'), dir, 'group', 'test'),
      ...declare(option('setup_requires'), dir, 'build'),
    ],
  };
}

const TOKEN =
  /#.*|[a-zA-Z]{0,2}(?:"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|\w+|[=+]=|\S|\n/g;
const literalOf = (token = ''): string | undefined => /^[ruRU]?("""|'''|"|')([\s\S]*)\1$/.exec(token)?.[2];

/** Null where the file never calls setup(), as a module of that name in a package does not. */
export function readSetupPy(file: string, dir: string): Setup | null {
  const tokens = (readText(file).match(TOKEN) ?? []).filter((token) => !token.startsWith('#'));
  const call = tokens.findLastIndex(
    (token, at) => token === 'setup' && tokens[at + 1] === '(' && tokens[at - 1] !== 'def',
  );
  if (call < 0 || !tokens.some((token) => /^(?:setuptools|distutils|skbuild)$/.test(token))) return null;

  /** The tokens up to the end of the expression that starts at an index. */
  const expressionAt = (start: number): string[] => {
    let depth = 0;
    const length = tokens.slice(start).findIndex((token) => {
      depth += Number('([{'.includes(token)) - Number(')]}'.includes(token));
      return depth < 0 || (depth === 0 && ',\n'.includes(token));
    });
    return tokens.slice(start, length < 0 ? undefined : start + length);
  };
  /** All that is given or added to a name, with the same for the variables in it. */
  const valuesOf = (name: string, above: readonly string[] = []): string[] =>
    tokens
      .flatMap((token, at) => {
        const [next = '', method = ''] = tokens.slice(at + 1, at + 3);
        if (token === name && next === '.' && /^(?:append|extend)$/.test(method)) return expressionAt(at + 3);
        const isGiven = token === name ? /^\+?=$/.test(next) : literalOf(token) === name && next === ':';
        return isGiven ? expressionAt(at + 2) : [];
      })
      .flatMap((token) => resolved(token, [...above, name]));
  const resolved = (token: string, above: readonly string[]): string[] =>
    /^[A-Za-z_]\w*$/.test(token) && !above.includes(token) ? [token, ...valuesOf(token, above)] : [token];
  /** Other calls have a `name` too, so the argument of setup() itself comes first. */
  const single = (key: string): string | undefined => {
    const starts = [];
    for (let at = call + 2; at < tokens.length && tokens[at - 1] !== ')'; at += expressionAt(at).length + 1)
      starts.push(at);
    const start = starts.find((at) => tokens[at] === key && tokens[at + 1] === '=');
    const given = start ? expressionAt(start + 2).flatMap((token) => resolved(token, [])) : valuesOf(key);
    return literalOf(given.find((token) => !/^\w+$/.test(token)));
  };
  const listed = (values: readonly string[]): string[] =>
    values
      .flatMap((token) => literalOf(token)?.split('\n') ?? [])
      .filter((line) => !/^[./]|\.(?:txt|in)$/.test(line.trim()));

  const extras = valuesOf('extras_require');
  const keys = extras.flatMap((token, at) => (extras[at + 1] === ':' && literalOf(token) !== undefined ? [at] : []));
  return {
    name: single('name'),
    version: single('version'),
    requirements: [
      ...declare(listed(valuesOf('install_requires')), dir, 'main'),
      ...(keys.length === 0 ? declare(listed(extras), dir, 'extra') : []),
      ...keys.flatMap((at, index) =>
        declare(listed(extras.slice(at + 1, keys[index + 1])), dir, 'extra', literalOf(extras[at])),
      ),
      ...declare(listed(valuesOf('tests_require')), dir, 'group', 'test'),
      ...declare(listed(valuesOf('setup_requires')), dir, 'build'),
    ],
  };
}
