import * as z from 'zod';
import { withoutCredentials } from '@/lib/engine/packs/vendor/address';
import { knownSourceSchema, knownSources } from '@/lib/engine/packs/vendor/known';
import { readLedger, vendoredView, vendoredViewSchema } from '@/lib/engine/packs/vendor/ledger';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { realPath } from '@/lib/system/files';
import { packAt } from './vendoring';

export const packSources = defineOperation({
  name: 'pack.sources',
  summary: 'The sources that have a name, and what one pack has vendored',
  roles: MAY.read,
  runs: 'checkout',
  input: z.object({ vendored: z.boolean().default(false), into: z.string().optional() }),
  output: z.object({
    known: z.array(knownSourceSchema).optional(),
    pack: z.string().optional(),
    vendored: z.array(vendoredViewSchema).optional(),
  }),
  api: { route: 'GET /pack-sources', about: 'As `deck pack sources`.' },
  run(context, { vendored, into }) {
    const { knowledge, env } = context;
    if (vendored) {
      const pack = packAt(context, into);
      return { pack, vendored: readLedger(pack, knowledge.warnings).vendored.map(vendoredView) };
    }
    const known = knownSources(knowledge, into === undefined ? realPath(env.cwd) : packAt(context, into));
    return { known: known.map((each) => ({ ...each, source: withoutCredentials(each.source) })) };
  },
});
