import path from 'node:path';
import * as z from 'zod';
import { edgeRequestSchema } from '@/lib/engine/graph/edges';
import { Graph } from '@/lib/engine/graph/graph';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { isFile, readJson, readText } from '@/lib/system/files';
import { collectProblem, type Problem } from '@/lib/system/problems';

const names = z.record(z.string(), z.unknown()).default({}).catch({});
const manifestSchema = z.object({
  name: z.string().optional().catch(undefined),
  scripts: names,
  dependencies: names,
  devDependencies: names,
  peerDependencies: names,
});

type UnitManifest = { name: string; dir: string; manifest: z.infer<typeof manifestSchema> | undefined };

export function readUnitManifests({ repos }: Workspace, warnings: Problem[]): UnitManifest[] {
  return [...repos.values()].flatMap(({ name, dir }) => {
    const manifest = dir && collectProblem(warnings, () => readJson(path.join(dir, 'package.json')));
    return dir ? [{ name, dir, manifest: manifestSchema.safeParse(manifest).data }] : [];
  });
}

type EdgeGuess = { from: string; to: string; why: string };

export const edgeHintSchema = edgeRequestSchema.omit({ action: true }).extend({ why: z.string() });
type EdgeHint = z.infer<typeof edgeHintSchema>;

/** A hint only: edges are declared by people, and most links are in no manifest. */
export function edgesFromManifests(units: readonly UnitManifest[]): EdgeGuess[] {
  const owners = new Map(units.flatMap(({ name, manifest }) => (manifest?.name ? [[manifest.name, name]] : [])));
  return units.flatMap(({ name: to, manifest }) =>
    Object.keys({ ...manifest?.dependencies, ...manifest?.devDependencies, ...manifest?.peerDependencies }).flatMap(
      (used) => {
        const from = owners.get(used);
        return from && from !== to ? [{ from, to, why: `The package.json of ${to} depends on ${used}.` }] : [];
      },
    ),
  );
}

/**
 * Hints that can all be taken together. A dependency that would close a cycle becomes a coupling. What is `guessed`
 * from the history has no sure direction, so it gives way to any chain between the two.
 */
export function acyclicEdgeHints(
  { repos }: Workspace,
  certain: readonly EdgeGuess[],
  guessed: readonly EdgeGuess[],
  most: number,
): EdgeHint[] {
  const declared = new Graph(repos.values());
  let hints: EdgeHint[] = [];
  let graph = declared;
  for (const guess of [...certain, ...guessed]) {
    const { from, to } = guess;
    if (hints.length >= most) break;
    const isCertain = certain.includes(guess);
    // A chain of other hints may lose a tick, so it stands in only for a guess.
    const isKnown = (isCertain ? declared : graph).path([from], to) || graph.impacts(from).includes(to);
    if (isKnown || graph.coupledTo([from]).includes(to)) continue;
    const back = graph.path([to], from);
    if (back && !isCertain) continue;
    const why = back ? `${guess.why} An edge would close the cycle ${[from, ...back].join(' → ')}.` : guess.why;
    const replace = back !== null && declared.impacts(to).includes(from);
    hints = [
      ...hints.filter((other) => other.from !== to || other.to !== from),
      { from, to, why, couple: back !== null, replace },
    ];
    const added = (name: string, couple: boolean): string[] =>
      hints.filter((hint) => hint.from === name && hint.couple === couple).map((hint) => hint.to);
    graph = new Graph(
      [...repos.values()].map((repo) => ({
        ...repo,
        impacts: [...repo.impacts, ...added(repo.name, false)],
        couples: [...repo.couples, ...added(repo.name, true)],
      })),
    );
  }
  return hints;
}

const COMMAND_BY_FILE = {
  'Cargo.toml': 'cargo test',
  'go.mod': 'go test ./...',
  'pytest.ini': 'pytest',
  'pom.xml': 'mvn test',
  gradlew: './gradlew test',
  'mix.exs': 'mix test',
};
const USUAL_SCRIPTS = ['test', 'lint', 'typecheck', 'check', 'build'];

/** Commands that the repositories' own files show, the most widely shared first. */
export function commandHints(root: string, units: readonly UnitManifest[]): { command: string; repos: string[] }[] {
  const found = new Map<string, string[]>();
  for (const { name, dir, manifest } of units) {
    const has = (file: string): boolean => [dir, root].some((each) => isFile(path.join(each, file)));
    const text = (file: string): string => collectProblem([], () => readText(path.join(dir, file))) ?? '';
    const runner = has('pnpm-lock.yaml') ? 'pnpm' : has('yarn.lock') ? 'yarn' : 'npm';
    const scripts = USUAL_SCRIPTS.filter(
      (script) => manifest?.scripts[script] && !String(manifest.scripts[script]).includes('no test specified'),
    );
    const commands = [
      ...scripts.map((script) => (script === 'test' ? `${runner} test` : `${runner} run ${script}`)),
      ...USUAL_SCRIPTS.filter((target) => new RegExp(`^${target}\\s*:(?!=)`, 'm').test(text('Makefile'))).map(
        (target) => `make ${target}`,
      ),
      ...Object.entries(COMMAND_BY_FILE).flatMap(([file, command]) => (isFile(path.join(dir, file)) ? [command] : [])),
      ...(text('pyproject.toml').includes('pytest') ? ['pytest'] : []),
    ];
    for (const command of new Set(commands)) found.set(command, [...(found.get(command) ?? []), name]);
  }
  return [...found].map(([command, repos]) => ({ command, repos })).sort((a, b) => b.repos.length - a.repos.length);
}
