import path from 'node:path';
import * as z from 'zod';
import { configFile } from '@/lib/engine/workspace/pack-detect';
import { DeckError } from '@/lib/system/errors';
import { exists, namesIn } from '@/lib/system/files';
import { isNearMiss, suggestName } from '@/lib/system/nearest';
import type { Problem } from '@/lib/system/problems';
import { keysInOrder, readYaml } from '@/lib/system/yaml-read';
import { field, parseFile } from '@/lib/system/yaml-schema';

const ruleSchema = z.object({
  file: field.name.describe('The rule, such as rules/errors.md, or a folder of rules.'),
  repos: field.oneOrMore
    .optional()
    .describe('The repositories that get it. Without any, it lands where its pack does.'),
});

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
  rules: field
    .list(
      z.union([ruleSchema, field.name.transform((file) => ({ file, repos: undefined }))], {
        error: 'a map with "file" and "repos"',
      }),
    )
    .describe('Rules that are for some repositories only.'),
});

export function readMountFile(dir: string, warnings: Problem[]): z.infer<typeof mountFileSchema> {
  const yaml = readYaml(configFile(dir, 'mount'));
  const read = parseFile(yaml, mountFileSchema, warnings);
  if (!read.marketplace || (read.marketplace.name && read.marketplace.source)) return read;
  const next = 'Write it as { name: shop, source: { source: github, repo: OWNER/REPO } }.';
  throw new DeckError('invalid_file', 'A marketplace needs a name and a source.', next, yaml.sourceOf(['marketplace']));
}

/** The rules and folders of rules that are for some repositories only, named from the top of the pack. */
export function limitedRules(dir: string): { file: string; repos: string[] }[] {
  const yaml = readYaml(configFile(dir, 'mount'));
  return readMountFile(dir, []).rules.flatMap(({ file: typed, repos }, index) => {
    const refuse = (key: string, message: string, next: string): DeckError =>
      new DeckError('invalid_file', message, next, yaml.sourceOf(['rules', index, key]));
    const typo = keysInOrder(yaml, ['rules', index]).find((key) => key === 'only_repos' || isNearMiss(key, 'repos'));
    if (typo && !repos) throw refuse(typo, `deck does not read the key "${typo}".`, 'Did you mean "repos"?');
    if (!repos?.length) return [];
    const name = path.posix.normalize(typed.replaceAll('\\', '/'));
    const file = [name, `rules/${name}`, `${name}.md`, `rules/${name}.md`].find(
      (each) => each.startsWith('rules/') && exists(path.join(dir, each)),
    );
    if (file) return [{ file, repos }];
    const known = namesIn(path.join(dir, 'rules')).map((each) => `rules/${each}`);
    throw refuse(
      'file',
      `This pack has no rule "${typed}".`,
      `${suggestName(name, known)} Correct it, or remove the entry.`,
    );
  });
}
