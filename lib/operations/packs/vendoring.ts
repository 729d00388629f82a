import * as z from 'zod';
import { requirePack } from '@/lib/engine/packs/vendor/ledger';
import { auditIfInWorkspace } from '@/lib/operations/audit';
import type { Context } from '@/lib/operations/context';
import type { AuditNote } from '@/lib/operations/operation';
import { resolvePath } from '@/lib/system/environment';
import { realPath } from '@/lib/system/files';

const flag = z.boolean().default(false);

/** What `pack add` and `pack update` both take. */
export const vendoringInput = {
  into: z.string().optional(),
  force: flag,
  yes: flag,
  timeout: z.number('give a number of seconds').min(1).max(3600).default(120),
};

export const packAt = ({ env }: Context, into: string | undefined): string =>
  requirePack(realPath(resolvePath(env, env.cwd, into ?? '.')));

export function auditVendoring(
  context: Context,
  into: string | undefined,
  detail: Record<string, unknown>,
): AuditNote | null {
  const note = auditIfInWorkspace(packAt(context, into), () => context.knowledge.workspace.descriptor.exists);
  return note && { ...note, detail };
}
