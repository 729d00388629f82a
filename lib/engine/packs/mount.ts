import * as z from 'zod';
import { field } from '@/lib/system/yaml-schema';

export const mountFileSchema = z.object({
  version: field.version,
  plugin: field.text.optional().describe('The Claude Code plugin that goes with this pack, as NAME@MARKETPLACE.'),
  marketplace: z
    .object({
      name: field.text.optional().describe('Its name, as it stands after the @.'),
      source: z
        .unknown()
        .optional()
        .describe('Where it is, as Claude Code writes it: { source: github, repo: OWNER/REPO }.'),
    })
    .optional()
    .describe('The marketplace that offers the plugin.'),
});
