import * as z from 'zod';
import { hashOf } from './disk';
import {
  type FileEntry,
  isFileEntry,
  isPluginEntry,
  type Manifest,
  manifestSchema,
  type PluginEntry,
} from './manifest';

const stepSchema = z.object({
  file: z.string(),
  /** The mark that the file must still have. */
  before: z.string().nullable(),
  /** The hash of its next content; null removes it. */
  after: z.string().nullable(),
  mode: z.number().optional(),
  /** The mounted files whose entries hold only if this step was taken. */
  about: z.array(z.string()),
});
export type Step = z.infer<typeof stepSchema>;

/** All that a mount, a save or an unmount is about to do, as plain data. A dry run stops at this. */
export const planSchema = z.object({
  steps: z.array(stepSchema),
  /** Base64, by hash. */
  contents: z.record(z.string(), z.string()),
  before: z.array(z.tuple([z.string(), manifestSchema])),
  after: z.array(manifestSchema),
});
export type MountPlan = z.infer<typeof planSchema>;

/** One task's mount, with its entries by path. */
export interface MountDraft {
  manifest: Manifest;
  files: Map<string, FileEntry>;
  plugins: PluginEntry[];
}

/** The mounts of a workspace while a plan is made. Tasks that share a file always agree about it. */
export class MountChange {
  private readonly drafts = new Map<string, MountDraft>();
  private readonly steps = new Map<string, Step>();
  private readonly contents = new Map<string, Buffer>();

  constructor(private readonly manifests: ReadonlyMap<string, Manifest>) {
    for (const manifest of manifests.values()) this.open(structuredClone(manifest));
  }

  get tasks(): string[] {
    return [...this.drafts.keys()];
  }

  /** Every task's mount, oldest first. */
  all(): MountDraft[] {
    return [...this.drafts.values()];
  }

  /** The manifests as they were before this plan. */
  stored(): Manifest[] {
    return [...this.manifests.values()];
  }

  open(manifest: Manifest): MountDraft {
    const files = new Map(manifest.entries.filter(isFileEntry).map((entry) => [entry.path, entry]));
    const draft = { manifest, files, plugins: manifest.entries.filter(isPluginEntry) };
    this.drafts.set(manifest.task, draft);
    return draft;
  }

  of(task: string): MountDraft | undefined {
    return this.drafts.get(task);
  }

  othersThan(task: string): MountDraft[] {
    return this.all().filter(({ manifest }) => manifest.task !== task);
  }

  close(task: string): void {
    this.drafts.delete(task);
  }

  /** The tasks that have a file, oldest first. */
  sharing(file: string): MountDraft[] {
    return this.all().filter(({ files }) => files.has(file));
  }

  entryAt(file: string): FileEntry | undefined {
    return this.sharing(file)[0]?.files.get(file);
  }

  /** Gives the entry to `draft`, and to every task that has the file already. */
  record(draft: MountDraft, entry: FileEntry): void {
    for (const { files } of [draft, ...this.sharing(entry.path)]) files.set(entry.path, entry);
  }

  /** `content` null removes the file. */
  write(file: string, before: string | null, content: Buffer | null, more: Partial<Step> = {}): void {
    const after = content && hashOf(content);
    if (content && after) this.contents.set(after, content);
    const earlier = this.steps.get(file);
    this.steps.set(file, { file, before: earlier ? earlier.before : before, after, about: [file], ...more });
  }

  /** What an earlier step of this plan makes of a file; undefined when none touches it. */
  planned(file: string): Buffer | null | undefined {
    const step = this.steps.get(file);
    return step && (this.contents.get(step.after ?? '') ?? null);
  }

  plan(): MountPlan {
    return {
      steps: [...this.steps.values()],
      contents: Object.fromEntries([...this.contents].map(([hash, content]) => [hash, content.toString('base64')])),
      before: [...this.manifests],
      after: this.all().map(({ manifest, files, plugins }) => {
        const entries = [...files.values(), ...plugins];
        return { ...manifest, entries, repos: [...new Set(entries.map(({ repo }) => repo))] };
      }),
    };
  }
}
