import path from 'node:path';
import * as z from 'zod';
import { readPacks, teamPacks } from '@/lib/engine/packs/load';
import type { Context } from '@/lib/operations/context';
import { resolvePath } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { isDirectory, realPath } from '@/lib/system/files';
import { unknownName } from '@/lib/system/nearest';
import { refuseShipped } from '@/lib/system/package';

/** A pack's name. With `or_path`, which only the CLI sets, also its folder. */
export const intoInput = { into: z.string().min(1), or_path: z.boolean().default(false) };

/** The pack to write into, which is the team's own. */
export function requireTargetPack(
  context: Context,
  named: { into: string; or_path: boolean },
): { name: string; dir: string } {
  const pack = findPack(context, named);
  refuseShipped(pack.dir);
  return pack;
}

function findPack(
  { knowledge, env, actor, remote }: Context,
  { into, or_path }: { into: string; or_path: boolean },
): { name: string; dir: string } {
  const { packs, dormant } = knowledge.part(readPacks);
  const all = [...packs, ...dormant];
  const dir = realPath(resolvePath(env, env.cwd, into));
  const mayBePath = or_path && actor.role === 'admin' && !remote;
  if (
    mayBePath &&
    isDirectory(path.join(dir, 'config')) &&
    (into.includes('/') || !all.some(({ name }) => name === into))
  ) {
    return all.find((pack) => realPath(pack.dir) === dir) ?? { name: path.basename(dir), dir };
  }
  const [pack, namesake] = all.filter(({ name }) => name === into);
  if (pack && namesake)
    throw new DeckError(
      'conflict',
      `Two packs are named ${into}: ${pack.dir} and ${namesake.dir}.`,
      'Give the folder of one, in a terminal.',
    );
  if (pack) return pack;
  if (mayBePath && isDirectory(dir))
    throw new DeckError(
      'not_found',
      'This folder is no pack: it has no config folder.',
      'Make one with "deck pack new".',
      { file: dir },
    );
  const names = teamPacks(all).map(({ name }) => name);
  throw unknownName('pack', into, names);
}
