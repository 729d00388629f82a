import * as z from 'zod';
import { field } from '@/lib/system/yaml-schema';

const command = field.text.optional();
const globs = z.array(field.name).optional();

/** The formats of test reports that can be told apart from the rest of a command's output. */
export const OUTPUT_FORMATS = ['go', 'cargo', 'tap'] as const;
export type OutputFormat = (typeof OUTPUT_FORMATS)[number];

const variables = z.record(z.string().regex(/^[A-Za-z_]\w*$/, 'the name of a variable'), field.name).optional();

const reportsSchema = z.object({
  options: variables.describe("Words that go before a gate's own in these variables."),
  paths: variables.describe('Folders that go first in these lists of folders.'),
  wrappers: field.name.optional().describe('A folder that goes first on PATH, where its programs are installed.'),
  files: globs.describe('Where its tools usually write reports. Those that a gate wrote are read.'),
  output: z.array(z.enum(OUTPUT_FORMATS)).optional().describe("The formats to look for in a gate's output."),
});
export type EcosystemReports = z.output<typeof reportsSchema>;

/** No key has a default here: an override replaces only the keys that it gives. */
const ecosystemSchema = z.object({
  id: z
    .string()
    .regex(/^[a-z0-9][a-z0-9_-]*$/, 'an id of lower-case letters, digits, "_" and "-"')
    .describe('Its name in the whole workspace.'),
  manifests: globs.describe('The names of the files that make a folder a package. An empty list switches it off.'),
  settings: globs.describe('Globs of the other files that decide what is installed, such as lockfiles.'),
  keep: globs.describe('What the stage keeps between runs until a manifest or a setting changes, as in .gitignore.'),
  installed: globs.describe(
    'Paths in a root that an install writes. Where none is as new as the manifests, gates take the stage.',
  ),
  found_upward: globs.describe(
    'Files that the tool looks for in a root and above it. Where the nearest will not merge, gates take the stage.',
  ),
  stage_only: field.flag
    .optional()
    .describe("Gates take the stage in every root with a dependency, since a working copy's install cannot be told."),
  from_source: field.flag
    .optional()
    .describe("The tool builds a workspace's packages from their folders each time, so no old copy can stand in."),
  read: command.describe('A bash command that answers with the packages in the manifests, and what they need.'),
  prepare: command.describe('Installs what the packages of one root need. It runs again when a manifest changes.'),
  refresh: command.describe('Runs in place of prepare when the install was kept and other files have changed.'),
  build: command.describe('Makes of one package what its consumers use.'),
  link: command.describe('Makes the packages of one root use the upstream packages beside them.'),
  prove: command.describe('Fails unless each link holds. It runs after link, and after each check that passes.'),
  versions: command.describe('Prints the versions of the tools, one on each line, for the record.'),
  reports: reportsSchema.optional().describe('How to get test and coverage reports from any gate.'),
  overrides: field.flag.optional().describe('Changes the given keys of an earlier ecosystem with this id.'),
});

export const ecosystemsFileSchema = z.object({
  version: field.version,
  ecosystems: field.list(ecosystemSchema).describe('How to find, install and link the packages of one kind.'),
});

export type EcosystemEntry = z.output<typeof ecosystemSchema>;
