import { quote } from 'shlex';
import * as z from 'zod';
import type { Repo } from '@/lib/engine/workspace/workspace';
import { DeckError, type ErrorCode } from '@/lib/system/errors';
import { unknownName } from '@/lib/system/nearest';
import type { YamlFile } from '@/lib/system/yaml-read';
import { Graph } from './graph';

export const edgeRequestSchema = z.object({
  action: z.enum(['add', 'remove']),
  from: z.string().trim().min(1, 'name a repository'),
  to: z.string().trim().min(1, 'name a repository'),
  /** A coupling, in place of an `impacts` edge. */
  couple: z.boolean().default(false),
  /** A pair is ordered or coupled, never both. This takes the other away. */
  replace: z.boolean().default(false),
});
export type EdgeRequest = z.infer<typeof edgeRequestSchema>;

/** One item of a repository's `impacts` or `couples`. */
export interface Declaration {
  owner: string;
  key: 'impacts' | 'couples';
  index: number;
  other: string;
}

export interface EdgeRefusal {
  error: DeckError;
  /** The round trip that the edge would close. */
  cycle: string[] | null;
  /** A request that would be granted in its place. */
  offer: EdgeRequest | null;
}

export function edgeCommand({ action, from, to, couple, replace }: EdgeRequest): string {
  return `deck edge ${action} ${quote(from)} ${quote(to)}${couple ? ' --couple' : ''}${replace ? ' --replace' : ''}`;
}

/** The declarations that a request takes away, or why it is refused. */
export function weighEdge(
  yaml: YamlFile,
  repos: ReadonlyMap<string, Repo>,
  request: EdgeRequest,
): { drop: Declaration[] } | EdgeRefusal {
  const { action, from, to, couple, replace } = request;
  const declared = (owner: string, key: Declaration['key'], other: string): Declaration[] =>
    (repos.get(owner)?.[key] ?? []).flatMap((name, index) => (name === other ? [{ owner, key, index, other }] : []));
  const bothWays = (key: Declaration['key']): Declaration[] => [
    ...declared(from, key, to),
    ...(from === to ? [] : declared(to, key, from)),
  ];
  const refuse = (code: ErrorCode, message: string, next: string, at?: Declaration): EdgeRefusal => {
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
