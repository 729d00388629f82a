// What deck and an ecosystem's commands tell each other. A command finds its request as JSON in the file that
// DECK_REQUEST names, and writes its answer to DECK_ANSWER. It fails by an exit code, and its last line says why.
import * as z from 'zod';

const names = z.array(z.string());

/** What compatible versions have in common, to be compared from the left: [2] for 2.3.1, and [0, 3] for 0.3.4. */
const seriesSchema = z.array(z.number());

const needSchema = z.object({
  name: z.string(),
  /** As the manifest has it. */
  range: z.string().default(''),
  /** The newest series that it allows or has locked. Null where there is no bound, or none can be told. */
  newest: seriesSchema.nullable().default(null),
  /**
   * `workspace`: the tool itself takes it from a folder of the same checkout. `folder`: from a path outside that.
   * `registry`: from anywhere else, a git address too.
   */
  from: z.enum(['registry', 'workspace', 'folder']).default('registry'),
  /** The consumers of the package do not get it. */
  dev: z.boolean().default(false),
});
export type Need = z.output<typeof needSchema>;

const suggestedGateSchema = z.object({
  id: z.string(),
  title: z.string(),
  from_level: z.string(),
  /** Run in the package's folder. */
  command: z.string(),
  inputs: names.optional(),
  /** An empty list says that it writes nothing that another gate needs. */
  outputs: names.optional(),
  /** It is suggested only where a file of the package, with a name like `files`, has a line that matches. */
  only_if: z.object({ files: z.string(), pattern: z.string() }).optional(),
});
export type SuggestedGate = z.output<typeof suggestedGateSchema>;

/** Its paths start at the checkout's top, which is `.`. */
export const packageSchema = z.object({
  /** What others depend on it by. Null where they cannot. */
  name: z.string().nullable(),
  /** A short name for its unit. Its folder's by default. */
  unit: z.string().optional(),
  dir: z.string(),
  manifest: z.string(),
  /** The folder in which it is installed: its workspace's, else its own. */
  root: z.string(),
  /** It is the root of a workspace, and has no code of its own. Its gates are the root's commands. */
  is_workspace: z.boolean().default(false),
  version: z.string().nullable().default(null),
  series: seriesSchema.nullable().default(null),
  needs: z.array(needSchema).default([]),
  gates: z.array(suggestedGateSchema).default([]),
});
export type Package = z.output<typeof packageSchema>;

/** `read` runs in a folder of its own that holds the manifests and settings. `files` lists the whole checkout. */
export const readRequestSchema = z.object({ files: names });

export const readAnswerSchema = z.object({
  packages: z.array(packageSchema),
  /** Manifests that cannot be read. */
  problems: z.array(z.object({ file: z.string(), line: z.number().optional(), message: z.string() })).default([]),
});
export type Reading = z.output<typeof readAnswerSchema>;

/** From here on, paths are absolute and on the stage. */
const stagedSchema = z.object({ name: z.string().nullable(), dir: z.string(), version: z.string().nullable() });

const linkSchema = stagedSchema.extend({
  /** As the consumer knows it, which is its name on the base where the task renamed it. */
  name: z.string(),
  root: z.string(),
  /** On its base. A copy of an older series is not to be replaced. */
  series: seriesSchema.nullable(),
  /** What `build` made of it. Still empty during `prepare`. */
  out: z.string(),
});
export type LinkRequest = z.output<typeof linkSchema>;

/** `prepare`, `refresh`, `link`, `prove` and `versions` run in a root. */
export const rootRequestSchema = z.object({
  packages: z.array(stagedSchema),
  /** Upstream first. A version of these that the root pins may not be published yet. */
  links: z.array(linkSchema),
  /** A folder for this root, outside the checkout. It is emptied before `prepare`. */
  store: z.string(),
});
export type RootRequest = z.output<typeof rootRequestSchema>;

/** `build` runs in a package's folder, once its root is linked. `out` is null when only its own workspace uses it. */
export const buildRequestSchema = stagedSchema.extend({
  root: z.string(),
  store: z.string(),
  out: z.string().nullable(),
});
export type BuildRequest = z.output<typeof buildRequestSchema>;

/** Of `prepare`, `refresh`, `build` and `link`, which need not answer. */
export const stepAnswerSchema = z.object({
  /** Variables for the later steps and the gates of this root. */
  vars: z.record(z.string().regex(/^[A-Za-z_]\w*$/), z.string()).default({}),
  /** Folders that go before PATH. */
  path: names.default([]),
  /** Tracked manifests and settings that stay edited, or that the tool will edit, for the sake of a link. */
  edited: names.default([]),
});
export type StepAnswer = z.output<typeof stepAnswerSchema>;

/** For each link by name, what showed that it holds. */
export const proveAnswerSchema = z.object({ proofs: z.record(z.string(), z.string().min(1)) });
