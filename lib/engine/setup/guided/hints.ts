import path from 'node:path';
import * as z from 'zod';
import { Graph } from '@/lib/engine/graph/graph';
import type { Discovery } from '@/lib/engine/setup/discover/schema';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { isFile, readText } from '@/lib/system/files';
import { collectProblem } from '@/lib/system/problems';
import { groupBy } from '@/lib/system/words';

export const edgeHintSchema = z.object({ from: z.string(), to: z.string(), why: z.string() });
type EdgeHint = z.infer<typeof edgeHintSchema>;

/**
 * Guesses from the history that can all be taken together with the edges that the manifests show. A guess has no sure
 * direction, so it gives way to any chain between the two.
 */
export function acyclicEdgeHints(
  { repos }: Workspace,
  found: Discovery['edges'],
  guesses: readonly EdgeHint[],
): EdgeHint[] {
  const units = structuredClone(new Map(repos));
  for (const { from, to, couple } of found) units.get(from)?.[couple ? 'couples' : 'impacts'].push(to);
  let graph = new Graph(units.values());
  return guesses.filter(({ from, to }) => {
    if (graph.path([from], to) || graph.path([to], from) || graph.coupledTo([from]).includes(to)) return false;
    units.get(from)?.impacts.push(to);
    graph = new Graph(units.values());
    return true;
  });
}

const COMMAND_BY_FILE = { gradlew: './gradlew test', 'mix.exs': 'mix test' };
const USUAL_TARGETS = ['test', 'lint', 'typecheck', 'check', 'build'];

/** Commands in files that no ecosystem reads, the most widely shared first. */
export function commandHints({ repos }: Workspace): { command: string; repos: string[] }[] {
  const found = [...repos.values()].flatMap(({ name, dir }) => {
    if (!dir) return [];
    const makefile = collectProblem([], () => readText(path.join(dir, 'Makefile'))) ?? '';
    const targets = USUAL_TARGETS.filter((target) => new RegExp(`^${target}\\s*:(?!=)`, 'm').test(makefile));
    return [
      ...targets.map((target) => `make ${target}`),
      ...Object.entries(COMMAND_BY_FILE).flatMap(([file, command]) => (isFile(path.join(dir, file)) ? command : [])),
    ].map((command) => ({ command, name }));
  });
  return [...groupBy(found, ({ command }) => command)]
    .map(([command, same]) => ({ command, repos: same.map(({ name }) => name) }))
    .sort((a, b) => b.repos.length - a.repos.length);
}
