import * as z from 'zod';
import { findInstructionSources, namedInstructionSource } from '@/lib/engine/setup/instruction-files';
import { adoptionSchema, ownerOf, planAdoption } from '@/lib/engine/setup/instruction-rules';
import { requireDescriptor, requireRepo } from '@/lib/engine/workspace/workspace';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { requireTargetPack } from '@/lib/operations/shared/target-pack';
import { resolvePath } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { applyFiles, fileChangeSchema } from '@/lib/system/file-plan';
import { isDirectory, isFile, isInside } from '@/lib/system/files';
import { problemSchema } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';

export const adoptInstructions = defineOperation({
  name: 'pack.adopt',
  summary: "Copy agents' instruction files into packs, as rules. The originals stay as they are",
  roles: MAY.administer,
  action: 'copy instruction files into packs',
  runs: 'checkout',
  input: z.object({
    /** Files, or folders to look in. None means the whole workspace. */
    paths: z.array(z.string()).default([]),
    repos: z.array(z.string()).default([]),
    into: z.string().min(1).optional(),
    yes: z.boolean().default(false),
  }),
  output: z.object({
    root: z.string(),
    written: z.boolean(),
    items: z.array(adoptionSchema),
    files: z.array(fileChangeSchema),
    problems: z.array(problemSchema),
  }),
  audit: {
    intent: ({ yes, into }) => (yes ? { subject: into ?? 'their packs' } : null),
    outcome: ({ items }) => ({ rules: items.filter(({ state }) => state === 'new').length }),
  },
  wording: {
    verb: ['adopt', 'adopted'],
    object: ({ subject: into }) => `agents' instruction files into ${into}`,
    about: 'packs',
  },
  async run(context, { repos, into, yes, ...input }) {
    const { knowledge, env } = context;
    const { workspace } = knowledge;
    requireDescriptor(workspace);
    for (const repo of repos) requireRepo(workspace, repo);
    const paths = unique(input.paths.map((given) => resolvePath(env, env.cwd, given)));
    const [named, folders] = [paths.filter(isFile), paths.filter(isDirectory)];
    const absent = paths.find((file) => !named.includes(file) && !folders.includes(file));
    if (absent)
      throw new DeckError('not_found', 'There is no such file or folder.', 'Check the path.', { file: absent });

    const isAsked = (file: string): boolean =>
      (paths.length === 0 || folders.some((dir) => isInside(dir, file))) &&
      (repos.length === 0 || repos.includes(ownerOf(workspace, file)?.name ?? ''));
    const found = (await findInstructionSources(workspace)).filter(
      ({ file }) => isAsked(file) && !named.includes(file),
    );
    const { items, files, problems } = planAdoption(knowledge, {
      sources: [...named.map(namedInstructionSource), ...found],
      named: new Set(named),
      into: into === undefined ? null : { repo: null, ...requireTargetPack(context, { into, or_path: true }) },
    });
    if (yes) await applyFiles(files);
    const distinct = [...new Map(problems.map((problem) => [JSON.stringify(problem), problem])).values()];
    return { root: workspace.root, written: yes && files.length > 0, items, files, problems: distinct };
  },
});
