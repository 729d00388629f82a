import path from 'node:path';
import pMap from 'p-map';
import * as z from 'zod';
import type { Knowledge } from '@/lib/engine/knowledge';
import { type Document, documentSchema, readDocuments } from '@/lib/engine/packs/documents';
import { covers, type Gate, gatesOfPack, mergeGates } from '@/lib/engine/packs/gates';
import type { Pack } from '@/lib/engine/packs/load';
import { type PackSet, packIds, readPacks } from '@/lib/engine/packs/load';
import type { Overlap } from '@/lib/engine/packs/overlap';
import { ecosystemsFileSchema } from '@/lib/engine/packs/schemas/ecosystems';
import { catalogFileSchema } from '@/lib/engine/packs/schemas/toggles';
import { mergeCatalog } from '@/lib/engine/packs/toggles';
import { readManifest } from '@/lib/engine/packs/validate';
import { readSourcesFile, vendoredView, vendoredViewSchema } from '@/lib/engine/packs/vendor/sources-file';
import { configFile } from '@/lib/engine/workspace/pack-detect';
import { shippedName, teamChoicesFile } from '@/lib/engine/workspace/workspace';
import { ancestorsOf, isDirectory, isInside } from '@/lib/system/files';
import { git, splitRecords } from '@/lib/system/git';
import { unknownName } from '@/lib/system/nearest';
import { collectProblem, hasProblemAt, type Problem, sourceSchema, uniqueProblems } from '@/lib/system/problems';
import { readYaml } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';
import type { Finding } from './findings';
import { findingSchema, gateFindings, ruleHints, type TrackedFiles, toggleFindings, unmatchedRule } from './findings';
import { type GateOutcome, gateHistorySchema, type OutcomeHistory, summarizeOutcomes } from './history';

const text = z.string().nullable();
/** Null when the file that holds them cannot be read. */
const count = z.number().nullable();

export const packSummarySchema = z.object({
  /** Its name, with `~2` and so on where several packs share one. */
  id: z.string(),
  pack: z.string(),
  path: z.string(),
  kind: z.enum(['named', 'layer', 'repository']),
  /** `deck:NAME` for a pack that comes with deck. */
  shipped: text,
  /** Its place in the merge order, from 1. Null while it waits for its scope. */
  position: count,
  scope: text,
  bound_to: text,
  requires: z.array(z.string()),
  description: text,
  rules: z.number(),
  skills: z.number(),
  agents: z.number(),
  toggles: count,
  gates: count,
  always_on_chars: z.number(),
  /** Of the gates whose command it gives. Null when it gives none. */
  history: gateHistorySchema.nullable(),
  findings: z.array(findingSchema),
});

export const packDetailSchema = z.object({
  summary: packSummarySchema,
  documents: z.array(documentSchema),
  gates: z
    .array(
      z.object({
        id: z.string(),
        title: z.string(),
        from_level: z.string(),
        command: text,
        overrides: z.boolean(),
        source: sourceSchema,
        history: gateHistorySchema,
      }),
    )
    .nullable(),
  toggles: z
    .array(
      z.object({
        id: z.string(),
        title: z.string(),
        summary: text,
        values: z.array(z.string()),
        default: text,
        /** The keys that it replaces in an earlier toggle; null for a toggle of its own. */
        overrides: z.array(z.string()).nullable(),
        source: sourceSchema,
      }),
    )
    .nullable(),
  ecosystems: z
    .array(
      z.object({
        id: z.string(),
        manifests: z.array(z.string()).nullable(),
        /** Only those that this pack gives. */
        steps: z.array(z.object({ name: z.string(), command: z.string() })),
        overrides: z.boolean(),
        source: sourceSchema,
      }),
    )
    .nullable(),
  vendored: z.array(vendoredViewSchema).nullable(),
});
export type PackDetail = z.infer<typeof packDetailSchema>;

/** What the doctor found in a file. */
type Fault = Problem & { level: string };
type ReviewedGate = NonNullable<PackDetail['gates']>[number] & { outcomes: GateOutcome[]; givesCommand: boolean };
type ReviewedToggle = NonNullable<PackDetail['toggles']>[number] & { findings: Finding[] };
type Overlaps = Record<'overlaid' | 'collisions', Overlap[] | null>;

/** A broken file is among its pack's findings, and leaves the other packs readable. */
const unlessBroken = <T>(read: () => T): T | null => collectProblem([], read);

function declaredEcosystems(dir: string): PackDetail['ecosystems'] {
  const yaml = readYaml(configFile(dir, 'ecosystems'));
  return parseFile(yaml, ecosystemsFileSchema, []).ecosystems.map(
    ({ id, manifests = null, overrides = false, ...keys }, index) => ({
      ...{ id, manifests, overrides, source: yaml.sourceOf(['ecosystems', index]) },
      // Its other keys are lists.
      steps: Object.entries(keys).flatMap(([name, command]) => (typeof command === 'string' ? { name, command } : [])),
    }),
  );
}

/** The packs of a workspace, beside the history of their gates. */
export class PackReview {
  readonly set: PackSet;
  readonly overlaps: Overlaps;
  /** What is wrong in a collection, outside any pack. */
  readonly problems: Problem[];
  private readonly faults = new Map<Pack | undefined, Fault[]>();
  private readonly ids: Map<Pack, string>;
  private readonly merged: Gate[];
  private readonly listings = new Map<string, Promise<string[] | null>>();

  constructor(
    private readonly knowledge: Knowledge,
    readonly history: OutcomeHistory,
    faults: readonly Fault[],
  ) {
    this.set = knowledge.part(readPacks);
    this.ids = packIds(this.set);
    const gates = unlessBroken(() => knowledge.part(mergeGates));
    const catalog = unlessBroken(() => knowledge.part(mergeCatalog));
    const both = (key: keyof Overlaps): Overlap[] | null => gates && catalog && [...catalog[key], ...gates[key]];
    this.merged = gates?.gates ?? [];
    this.overlaps = { overlaid: both('overlaid'), collisions: both('collisions') };
    const { descriptor, packsRoots } = knowledge.workspace;
    const byDir = new Map([...this.ids.keys()].map((pack) => [pack.dir, pack]));
    // These two may lie in a layer's folder, and are the workspace's.
    const others = [descriptor.file, teamChoicesFile(knowledge.workspace)];
    for (const fault of faults) {
      const file = fault.source?.file;
      if (!file || others.includes(file)) continue;
      const [pack] = ancestorsOf(file).flatMap((dir) => byDir.get(dir) ?? []);
      if (pack || (fault.level === 'problem' && packsRoots.some((root) => isInside(root, file))))
        this.faults.set(pack, [...(this.faults.get(pack) ?? []), fault]);
    }
    this.problems = uniqueProblems([...this.set.problems, ...(this.faults.get(undefined) ?? [])]);
  }

  find(id: string): Pack {
    const [pack] = [...this.ids].find(([, each]) => each === id) ?? [];
    if (!pack) throw unknownName('pack', id, this.ids.values());
    return pack;
  }

  overlapsOf({ name }: Pack): Overlaps {
    const own = (list: Overlap[] | null): Overlap[] | null => list?.filter(({ packs }) => packs.includes(name)) ?? null;
    return { overlaid: own(this.overlaps.overlaid), collisions: own(this.overlaps.collisions) };
  }

  async of(pack: Pack): Promise<PackDetail> {
    const { dir } = pack;
    const { documents, problems } = readDocuments(dir);
    const declared = unlessBroken(() => gatesOfPack(this.knowledge, pack));
    const gates = declared?.map((gate) => this.reviewGate(pack, gate)) ?? null;
    const commanding = gates?.filter(({ givesCommand }) => givesCommand) ?? [];
    const toggles = unlessBroken(() => this.togglesOf(pack));
    const count = (kind: Document['kind']): number => documents.filter((each) => each.kind === kind).length;
    const faults =
      this.faults.get(pack)?.filter((fault) => fault.level === 'problem' || !hasProblemAt(problems, fault)) ?? [];
    const findings: Finding[] = [
      ...faults.map(
        (fault): Finding => ({ ...fault, kind: 'invalid', level: fault.level === 'problem' ? 'error' : 'finding' }),
      ),
      ...commanding.flatMap(({ id, history, source }) => gateFindings(id, history, source)),
      ...(toggles?.flatMap((toggle) => toggle.findings) ?? []),
      ...(await this.ruleFindings(pack, documents, declared ?? [])),
      ...problems.map((problem): Finding => ({ ...problem, kind: 'unread', level: 'unchecked' })),
    ];
    const summary = {
      id: this.ids.get(pack) ?? pack.name,
      pack: pack.name,
      path: dir,
      kind: pack.kind,
      shipped: shippedName(dir) ?? null,
      position: this.set.packs.indexOf(pack) + 1 || null,
      scope: pack.scope,
      bound_to: pack.repo,
      requires: pack.detect.requires,
      description: unlessBroken(() => readManifest(dir))?.description ?? null,
      rules: count('rule'),
      skills: count('skill'),
      agents: count('agent'),
      toggles: toggles?.length ?? null,
      gates: gates?.length ?? null,
      always_on_chars: documents.reduce((sum, each) => sum + each.always_on_chars, 0),
      history: commanding.length > 0 ? summarizeOutcomes(commanding.flatMap(({ outcomes }) => outcomes)) : null,
      findings,
    };
    const vendored = unlessBroken(() => readSourcesFile(dir, []).vendored.map(vendoredView));
    return { summary, documents, gates, toggles, ecosystems: unlessBroken(() => declaredEcosystems(dir)), vendored };
  }

  private reviewGate(pack: Pack, own: Gate): ReviewedGate {
    const gate =
      this.merged.find(({ id, origins }) => id === own.id && origins.some((each) => each.pack === pack)) ?? own;
    const outcomes = this.history.outcomesOf(own.id, (repo) => covers(gate, repo));
    const command = own.entry.per_repo ?? own.entry.once ?? null;
    return {
      id: own.id,
      title: gate.entry.title ?? own.id,
      from_level: gate.entry.from_level ?? 'static',
      command,
      overrides: own.entry.overrides ?? false,
      source: own.origins[0]?.source ?? { file: pack.dir },
      history: summarizeOutcomes(outcomes),
      outcomes,
      givesCommand: command !== null && gate.home === pack,
    };
  }

  private togglesOf({ dir }: Pack): ReviewedToggle[] {
    const yaml = readYaml(configFile(dir, 'toggles'));
    const catalog = unlessBroken(() => this.knowledge.part(mergeCatalog));
    return parseFile(yaml, catalogFileSchema, []).toggles.map((entry, index) => {
      const { id, overrides, ...keys } = entry;
      const source = yaml.sourceOf(['toggles', index]);
      const toggle = catalog?.toggles.get(id) ?? entry;
      return {
        id,
        title: toggle.title ?? id,
        summary: toggle.summary ?? null,
        values: entry.values ?? [],
        default: entry.default ?? null,
        overrides: overrides ? Object.keys(keys) : null,
        source,
        findings: overrides ? [] : toggleFindings(toggle, (key) => yaml.sourceOf(['toggles', index, key])),
      };
    });
  }

  private async ruleFindings(pack: Pack, documents: readonly Document[], own: readonly Gate[]): Promise<Finding[]> {
    const rules = documents.filter(({ kind }) => kind === 'rule');
    const scoped = rules.filter(({ paths }) => paths.length > 0);
    const listed = new Map<string, TrackedFiles>();
    for (const { repos } of scoped)
      if (!listed.has(repos.join()))
        listed.set(repos.join(), await this.trackedFor(repos.length > 0 ? repos : pack.repo ? [pack.repo] : null));
    const gates = [...own, ...this.merged.filter((gate) => pack.repo === null || covers(gate, pack.repo))];
    return [
      ...scoped.flatMap((rule) => unmatchedRule(rule, listed.get(rule.repos.join()) ?? { files: [], unknown: [] })),
      ...rules.flatMap((rule) => ruleHints(rule, gates)),
    ];
  }

  /** The paths of a rule for some repositories start in those. Any other's may start in each, or in the root. */
  private async trackedFor(only: readonly string[] | null): Promise<TrackedFiles> {
    const { root, repos } = this.knowledge.workspace;
    const covered = [...repos.values()].filter(({ name }) => only?.includes(name) ?? true);
    const lists = await pMap(
      covered,
      async ({ name, dir }) => ({ name, dir, files: dir ? await this.list(dir) : null }),
      { concurrency: 8 },
    );
    const fromRoot = lists.flatMap(({ dir, files }) =>
      dir && isInside(root, dir) ? (files ?? []).map((file) => path.join(path.relative(root, dir), file)) : [],
    );
    return {
      files: [
        ...lists.flatMap(({ files }) => files ?? []),
        ...(only ? [] : [...fromRoot, ...((await this.list(root)) ?? [])]),
      ],
      unknown: lists.flatMap(({ name, files }) => (files ? [] : name)),
    };
  }

  private list(cwd: string): Promise<string[] | null> {
    if (!isDirectory(cwd)) return Promise.resolve(null);
    const { vars } = this.knowledge.env;
    const listing = this.listings.get(cwd) ?? git(['ls-files', '-z'], { cwd, vars }).then(splitRecords, () => null);
    this.listings.set(cwd, listing);
    return listing;
  }
}
