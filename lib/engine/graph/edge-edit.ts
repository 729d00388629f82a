import { quote } from 'shlex';
import * as z from 'zod';
import { descriptorSchema } from '@/lib/engine/workspace/schema';
import { type Repo, readRepos } from '@/lib/engine/workspace/workspace';
import { DeckError, type ErrorCode } from '@/lib/system/errors';
import { unifiedDiff } from '@/lib/system/file-plan';
import { digest } from '@/lib/system/names';
import { unknownName } from '@/lib/system/nearest';
import { editYaml, type YamlEdit } from '@/lib/system/yaml-edit';
import { keysInOrder, parseYaml, type YamlFile } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';
import type { EdgeRequest } from './edges';
import { edgeCommand } from './edges';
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
  const checked = checkEdgeRequest(yaml, repos, request);
  if ('error' in checked) return checked;

  const { action, from, to, couple } = request;
  const addition = { append: ['repos', from, couple ? 'couples' : 'impacts'], value: to };
  const edits = [...(action === 'add' ? [addition] : []), ...removals(yaml, repos, checked.drop)];
  const edited = editYaml(file, text, edits);
  const reach = reachChanges(new Graph(repos.values()), new Graph(reposOf(parseYaml(file, edited)).values()), request);
  const replaced = action === 'add' ? [...new Set(checked.drop.map(describeEdge))] : [];
  const effect = digest(JSON.stringify([action, from, to, couple, replaced, reach]));
  return { file, text: edited, diff: unifiedDiff(file, text, edited), replaced, reach, effect };
}

const reposOf = (yaml: YamlFile): Map<string, Repo> => readRepos(yaml, parseFile(yaml, descriptorSchema, []), String);

const describeEdge = ({ owner, key, other }: EdgeDeclaration): string =>
  key === 'couples' ? 'the coupling' : `the edge ${owner} → ${other}`;

/** Last first, so that each index still holds. */
function removals(yaml: YamlFile, repos: ReadonlyMap<string, Repo>, drop: readonly EdgeDeclaration[]): YamlEdit[] {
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

/** One item of a repository's `impacts` or `couples`. */
interface EdgeDeclaration {
  owner: string;
  key: 'impacts' | 'couples';
  index: number;
  other: string;
}

interface EdgeRefusal {
  error: DeckError;
  /** The round trip that the edge would close. */
  cycle: string[] | null;
  /** A request that would be granted in its place. */
  offer: EdgeRequest | null;
}

/** The declarations that a request takes away, or why it is refused. */
function checkEdgeRequest(
  yaml: YamlFile,
  repos: ReadonlyMap<string, Repo>,
  request: EdgeRequest,
): { drop: EdgeDeclaration[] } | EdgeRefusal {
  const { action, from, to, couple, replace } = request;
  const declared = (owner: string, key: EdgeDeclaration['key'], other: string): EdgeDeclaration[] =>
    (repos.get(owner)?.[key] ?? []).flatMap((name, index) => (name === other ? [{ owner, key, index, other }] : []));
  const bothWays = (key: EdgeDeclaration['key']): EdgeDeclaration[] => [
    ...declared(from, key, to),
    ...(from === to ? [] : declared(to, key, from)),
  ];
  const refuse = (code: ErrorCode, message: string, next: string, at?: EdgeDeclaration): EdgeRefusal => {
    const source = at && yaml.sourceOf(['repos', at.owner, at.key, at.index]);
    return { error: new DeckError(code, message, next, source), cycle: null, offer: null };
  };
  const [couplings, edges] = [bothWays('couples'), bothWays('impacts')];
  const same = couple ? couplings : declared(from, 'impacts', to);
  // Before the names are checked: an edge to an unknown one is there to be removed.
  if (action === 'remove' && same.length > 0) return { drop: same };

  const unknown = [from, to].find((name) => !repos.has(name));
  if (unknown !== undefined)
    return { error: unknownName('repository', unknown, repos.keys()), cycle: null, offer: null };
  if (action === 'remove') {
    const message = couple ? `${from} and ${to} are not coupled.` : `No edge leads straight from ${from} to ${to}.`;
    return refuse('not_found', message, `"deck impact ${quote(from)}" shows what it is connected to.`);
  }
  if (from === to) {
    return refuse(
      'invalid_input',
      `${from} cannot ${couple ? 'be coupled to' : 'impact'} itself.`,
      'Name another repository.',
    );
  }
  if (same.length > 0) {
    const message = couple ? `${from} and ${to} are coupled already.` : `${from} impacts ${to} already.`;
    return refuse('conflict', message, 'There is nothing to add.', same[0]);
  }

  const back = couple ? null : new Graph(repos.values()).path([to], from);
  if (back) {
    const cycle = [from, ...back];
    const offer = couplings.length > 0 ? null : { ...request, couple: true, replace: edges.length > 0 };
    const next = offer
      ? `If the two must change together, couple them: "${edgeCommand(offer)}".`
      : 'They are coupled already, which says that they change together.';
    const message = `This edge would close a cycle: ${cycle.join(' → ')}.`;
    return { ...refuse('refused', message, next, declared(to, 'impacts', back[1] ?? '')[0]), cycle, offer };
  }
  const rivals = couple ? edges : couplings;
  const [rival] = rivals;
  if (!rival || replace) return { drop: rivals };
  const offer = { ...request, replace: true };
  const state = couple ? `${rival.owner} impacts ${rival.other}` : `${from} and ${to} are coupled`;
  const next = `To replace the ${couple ? 'edge' : 'coupling'}, run "${edgeCommand(offer)}".`;
  return { ...refuse('refused', `${state}, and a pair cannot be both ordered and coupled.`, next, rival), offer };
}
