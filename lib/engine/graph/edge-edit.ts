import * as z from 'zod';
import { descriptorSchema } from '@/lib/engine/workspace/schema';
import { type Repo, readRepos } from '@/lib/engine/workspace/workspace';
import { unifiedDiff } from '@/lib/system/diff';
import { digest } from '@/lib/system/names';
import { editYaml, type YamlEdit } from '@/lib/system/yaml-edit';
import { keysInOrder, parseYaml, type YamlFile } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';
import { type Declaration, type EdgeRefusal, type EdgeRequest, weighEdge } from './edge-rules';
import { Graph } from './graph';

const names = z.array(z.string());

export const edgePlanSchema = z.object({
  file: z.string(),
  diff: z.string(),
  /** The edges or couplings that go to make room, in words. */
  replaced: names,
  /** Each repository whose reach changes. */
  reach: z.array(z.object({ repo: z.string(), gains: names, loses: names })),
  /** A digest of the effect. A later call that passes it is refused if the effect would be another. */
  effect: z.string(),
});
export type EdgePlan = z.infer<typeof edgePlanSchema> & { text: string };

/** Works from the descriptor's text alone, so that it can run under the file's lock. */
export function planEdge(file: string, text: string, request: EdgeRequest): EdgePlan | EdgeRefusal {
  const yaml = parseYaml(file, text);
  const repos = reposOf(yaml);
  const ruling = weighEdge(yaml, repos, request);
  if ('error' in ruling) return ruling;

  const { action, from, to, couple } = request;
  const addition = { append: ['repos', from, couple ? 'couples' : 'impacts'], value: to };
  const edits = [...(action === 'add' ? [addition] : []), ...removals(yaml, repos, ruling.drop)];
  const edited = editYaml(file, text, edits);
  const reach = reachChanges(new Graph(repos.values()), new Graph(reposOf(parseYaml(file, edited)).values()), request);
  const replaced = action === 'add' ? [...new Set(ruling.drop.map(describe))] : [];
  const effect = digest(JSON.stringify([action, from, to, couple, replaced, reach]));
  return { file, text: edited, diff: unifiedDiff(file, text, edited), replaced, reach, effect };
}

const reposOf = (yaml: YamlFile): Map<string, Repo> => readRepos(yaml, parseFile(yaml, descriptorSchema, []), String);

const describe = ({ owner, key, other }: Declaration): string =>
  key === 'couples' ? 'the coupling' : `the edge ${owner} → ${other}`;

/** Last first, so that each index still holds. */
function removals(yaml: YamlFile, repos: ReadonlyMap<string, Repo>, drop: readonly Declaration[]): YamlEdit[] {
  return drop.toReversed().map(({ owner, key, index }) => {
    const isWholeList =
      repos.get(owner)?.[key].length === drop.filter((each) => each.owner === owner && each.key === key).length;
    // The editor prunes what it empties, and the repository itself must stay.
    const isWholeEntry = isWholeList && keysInOrder(yaml, ['repos', owner]).length === 1;
    return isWholeEntry ? { set: ['repos', owner, key], value: [] } : { remove: ['repos', owner, key, index] };
  });
}

function reachChanges(before: Graph, after: Graph, { from, to }: EdgeRequest): EdgePlan['reach'] {
  const lacking = (all: string[], known: string[]): string[] => {
    const set = new Set(known);
    return all.filter((name) => !set.has(name));
  };
  return before.upstream([from, to].filter((name) => before.has(name))).flatMap((repo) => {
    const [was, is] = [before.reach([repo]), after.reach([repo])];
    const change = { repo, gains: lacking(is, was), loses: lacking(was, is) };
    return change.gains.length + change.loses.length > 0 ? [change] : [];
  });
}
