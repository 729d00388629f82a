import * as z from 'zod';
import { field } from '@/lib/system/yaml-schema';

/** A regular expression, or a list of which any may match. */
const expression = field.oneOrMore.optional();
const names = z.array(field.name).optional();

// No key has a default here: an override replaces only the keys that it gives.
const entry = z.object({
  id: z
    .string()
    .regex(/^[a-z0-9][a-z0-9_-]*$/, 'an id of lower-case letters, digits, "_" and "-"')
    .describe('Its name in this list, in the whole workspace.'),
  overrides: field.flag.optional().describe('Changes the given keys of an earlier entry with this id.'),
  enabled: field.flag.optional().describe('false, with overrides, switches the entry off.'),
});
const files = field.oneOrMore.optional();
const forFiles = entry.extend({
  files: files.describe('Globs. One without "/" matches a name in any folder, and one after "!" leaves files out.'),
});

const kindSchema = forFiles.extend({
  kind: z
    .enum(['generated', 'fixture', 'test', 'code'])
    .optional()
    .describe('The first of these that fits a file counts. Generated files and fixtures are not searched.'),
});

const languageSchema = forFiles.extend({
  comments: expression.describe('Matches a whole comment.'),
  strings: expression.describe('Matches a whole string, with its quotes.'),
  attributes: expression.describe('Matches a line that belongs to the declaration below it, such as a decorator.'),
  conditions: expression.describe('Matches a skip, or the line that opens its block, when it does not always apply.'),
});

const testsSchema = entry.extend({
  files: files.describe('Globs of the files that the runner takes by their names.'),
  also_in: files.describe('Globs of other files that may hold tests.'),
  test: expression.describe('Matches where a test begins. Without it, each file is one test.'),
  suite: expression.describe('Matches where a group of tests begins.'),
  name: expression.describe('Finds the name, as its first group, in the text from there on.'),
  shadows: field.flag
    .optional()
    .describe('A later test or group replaces an earlier one of its name in the same block.'),
});

const markerSchema = forFiles.extend({
  means: z
    .enum([
      'skip',
      'skip_file',
      'only',
      'inclusion',
      'assertion',
      'idle',
      'condition',
      'handler',
      'exit',
      'snapshot',
      'suppression',
    ])
    .optional()
    .describe(
      'What a match is. An inclusion brings in the tests of the file that its first group names. An idle line checks nothing. A condition opens a block that need not run or pass, a handler swallows the failures before it, and an exit leaves its block. A snapshot is a line of recorded output.',
    ),
  pattern: expression.describe(
    'Matches it, or has it as its first group. Only a suppression or a skip_file may begin in a comment.',
  ),
  unless: expression.describe('A match that also matches this does not count.'),
});

export const FORMATS = ['json', 'yaml', 'toml', 'ini', 'xml', 'code', 'lines', 'ignore'] as const;
export type Format = (typeof FORMATS)[number];

const settingsSchema = forFiles.extend({
  kind: z.enum(['config', 'ci']).optional().describe('What an edit is shown as. The default is config.'),
  formats: z
    .record(z.string(), z.enum(FORMATS))
    .optional()
    .describe('The format of the files that match each glob, where their extension does not name it.'),
  on_request: files.describe('Globs of those that a tool reads only when it is told to. A new one takes nothing away.'),
  named_by: names.describe('In XML, the children or attributes whose text joins the key of their element.'),
  only: expression.describe('Matches the settings that count, each written as "key.below=value". The default is all.'),
  harmless: expression.describe('Settings that may come and go.'),
  minimums: expression.describe('Settings whose number or level may rise, and may not fall or go.'),
  levels: z.record(z.string(), field.number).optional().describe('The number that each word stands for in minimums.'),
  excludes: expression.describe('Settings that leave out paths. One may go, or come if it matches no code.'),
  lax: expression.describe('Settings that may go, and may not come.'),
  selects: expression.describe('Lists that replace a default. They may grow, and may not appear or shrink.'),
  strict: expression.describe('Settings that may come, and may not go.'),
  others: z.enum(['block', 'note']).optional().describe('What an edit of any other setting is. The default is block.'),
  notes: field.flag.optional().describe('false: an edit that does not block is not told of.'),
  commands: expression.describe(
    'Matches the keys that hold commands. Then only those that check count, each with the settings around it.',
  ),
  when: expression.describe('A command counts only if a setting around it matches this.'),
});

const runnerSchema = entry.extend({
  programs: names.describe('The programs whose arguments name scripts.'),
  files: files.describe('The names of the file that holds the scripts.'),
  format: z.enum(['json', 'yaml', 'toml', 'make']).optional().describe('Its format.'),
  key: field.text.optional().describe('The key that holds the scripts, with dots between its parts.'),
  hooks: names.describe('The scripts that run with one, where "*" is its name.'),
  aliases: z.record(z.string(), field.name).optional().describe('Arguments that stand for a script of another name.'),
  recursive: expression.describe('Matches a command that runs the scripts of the folders below too.'),
});

const commandsSchema = entry.extend({
  checks: expression.describe('Matches a command of a CI file that checks something.'),
  idle: expression.describe('Matches a command that may come and go.'),
  neutral: expression.describe('Matches the parts of a command that do not change what it checks.'),
  strict: expression.describe('Matches the parts of a command that may come, and may not go.'),
  lax: expression.describe('Matches a command that may keep others from running or from failing.'),
  exits: expression.describe('Matches a line that ends a program with success, in a file of tests that a gate names.'),
  interpreters: expression.describe('Matches a word after which the next file is run, or read as configuration.'),
  parses: expression.describe('Matches a command whose interpreter only parses its file.'),
  products: expression.describe(
    "Matches the path, from the gate's folder, of a file that is run as the thing under test.",
  ),
});

export const patternsFileSchema = z.object({
  version: field.version,
  kinds: field.list(kindSchema).describe('What files are for.'),
  languages: field.list(languageSchema).describe('How source is read. The last entry that fits a file counts.'),
  tests: field.list(testsSchema).describe('How tests are declared. The last entry that fits a file counts.'),
  markers: field.list(markerSchema).describe('Skips, assertions and suppressions in source.'),
  settings: field.list(settingsSchema).describe('Configuration, ignore files and CI files, and which edits block.'),
  runners: field.list(runnerSchema).describe("Programs that run named scripts, which a gate's command may reach."),
  commands: field.list(commandsSchema).describe('What the commands in scripts and CI files do.'),
});
export type PatternsFile = z.output<typeof patternsFileSchema>;

/** For each list, the keys that an entry needs, and those that hold regular expressions. */
export const SECTIONS = {
  kinds: { required: ['files', 'kind'], expressions: [] },
  languages: { required: ['files'], expressions: ['comments', 'strings', 'attributes', 'conditions'] },
  tests: { required: ['files'], expressions: ['test', 'suite', 'name'] },
  markers: { required: ['files', 'means', 'pattern'], expressions: ['pattern', 'unless'] },
  settings: {
    required: ['files'],
    expressions: ['only', 'harmless', 'minimums', 'excludes', 'lax', 'selects', 'strict', 'commands', 'when'],
  },
  runners: { required: ['programs', 'files', 'format'], expressions: ['recursive'] },
  commands: {
    required: [],
    expressions: ['checks', 'idle', 'neutral', 'strict', 'lax', 'exits', 'interpreters', 'parses', 'products'],
  },
} as const;
export type Section = keyof typeof SECTIONS;
