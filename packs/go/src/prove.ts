import path from 'node:path';
import * as z from 'zod';
import type { RootRequest } from '@/lib/engine/ecosystems/protocol';
import { leavingUnchanged } from '@/packs/support/checkout';
import { Failure } from '@/packs/support/script';
import { go, goFilesOf, readGoFile, withSums } from './go';
import { isTrueCopy, type Target, targetOf } from './renamed';

const listedSchema = z.object({
  Path: z.string(),
  Version: z.string().default(''),
  Dir: z.string().optional(),
  Error: z.object({ Err: z.string() }).optional(),
});

export function prove(request: RootRequest): { proofs: Record<string, string> } {
  const files = goFilesOf(request);
  const replaced = files.flatMap((file) => readGoFile(file).Replace);
  const proofOf = (target: Target): string => {
    const { link, dir, modulePath } = target;
    const forked = replaced.filter(({ New }) => New.Path === link.name || New.Path === dir).map(({ Old }) => Old.Path);
    const used = [...new Set([link.name, ...forked])].flatMap(listed);
    const other = used.find(({ Dir }) => !Dir || path.resolve(Dir) !== dir);
    if (other) throw new Failure(`Go takes ${other.Path} ${other.Version} from ${other.Dir ?? 'elsewhere'}`);
    if (used.length === 0) return `go list shows that nothing in this build requires ${link.name}`;
    if (dir === link.dir) return `go list takes ${link.name} from the upstream's folder`;
    if (!isTrueCopy(target)) throw new Failure(`the copy of ${modulePath} differs from the upstream`);
    return `go list takes ${link.name} from a copy of ${modulePath} under its earlier path`;
  };
  const targets = request.links.map((link) => targetOf(link, request.store));
  const proofs = leavingUnchanged(withSums(files), () => targets.map((each) => [each.link.name, proofOf(each)]));
  return { proofs: Object.fromEntries(proofs) };
}

function listed(name: string): z.output<typeof listedSchema>[] {
  const module = listedSchema.parse(JSON.parse(go(['list', '-m', '-e', '-json', name], { GOPROXY: 'off' })));
  if (module.Error?.Err.endsWith('not a known dependency')) return [];
  if (module.Error && !module.Version) throw new Failure(module.Error.Err);
  return [module];
}
