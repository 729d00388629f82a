// What Go says of its module and workspace files.
import { existsSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { RootRequest } from '@/lib/engine/ecosystems/protocol';
import { Failure, tryTool } from '@/packs/support/script';

const moduleSchema = z.object({ Path: z.string(), Version: z.string().optional() });
const listOf = <Item extends z.ZodType>(item: Item) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);

const goFileSchema = z.object({
  Module: z.object({ Path: z.string() }).optional(),
  Require: listOf(moduleSchema),
  Replace: listOf(z.object({ Old: moduleSchema, New: moduleSchema })),
  Use: listOf(z.object({ DiskPath: z.string() })),
});
export type GoFile = z.output<typeof goFileSchema>;
type Module = z.output<typeof moduleSchema>;

export class UnreadableFile extends Failure {
  constructor(
    message: string,
    readonly line?: number,
  ) {
    super(message);
  }
}

/** Edits a go.mod or a go.work. No line of the file can make Go fetch another toolchain for that. */
export function editGoFile(file: string, flags: readonly string[]): string {
  const kind = path.basename(file) === 'go.work' ? 'work' : 'mod';
  const vars = { GOTOOLCHAIN: 'local', GOFLAGS: '-mod=readonly', GOWORK: 'off', GO111MODULE: 'on' };
  const { ok, stdout, stderr } = tryTool('go', [kind, 'edit', ...flags, path.resolve(file)], { cwd: '/', vars });
  if (ok) return stdout;
  const [, line, message] = /go\.(?:mod|work):(\d+)(?::\d+)?: (.*)/.exec(stderr) ?? [];
  throw new UnreadableFile(message ?? stderr.trim(), line ? Number(line) : undefined);
}

export const readGoFile = (file: string): GoFile => goFileSchema.parse(JSON.parse(editGoFile(file, ['-json'])));

/** What a file puts in a requirement's place. A folder has no version. */
export function replacementOf({ Path, Version }: Module, { Replace }: GoFile): Module | undefined {
  const named = Replace.filter(({ Old }) => Old.Path === Path);
  return (named.find(({ Old }) => Old.Version === Version) ?? named.find(({ Old }) => !Old.Version))?.New;
}

/** The go.work of the root that a step runs in, if it has one. */
export const workFile = (): string | null => (existsSync('go.work') ? path.resolve('go.work') : null);

/** What Go prints, for this root alone. Its remarks go to the log. */
export function go(args: readonly string[], vars: Record<string, string> = {}): string {
  const { ok, stdout, stderr } = tryTool('go', args, { vars: { GOWORK: workFile() ?? 'off', ...vars } });
  console.error(`$ go ${args.join(' ')}\n${stderr}`.trim());
  if (ok) return stdout;
  const error = stderr.split(/^go: /m).find((part) => part.trim() && !/^(?:downloading|finding|found) /.test(part));
  throw new Failure((error ?? `"go ${args.join(' ')}" did not succeed`).trim().replace(/\s+/g, ' '));
}

export const isVendored = (): boolean => existsSync('vendor/modules.txt');

/** The root's go.work and go.mod files. */
export const goFilesOf = ({ packages }: RootRequest): string[] =>
  [...new Set([workFile(), ...packages.map(({ dir }) => path.join(dir, 'go.mod'))])]
    .filter((file) => file !== null)
    .filter((file) => existsSync(file));

/** The same with their checksums, which is all that Go updates by itself. */
export const withSums = (files: readonly string[]): string[] =>
  files.flatMap((file) => [file, `${file.replace(/\.mod$/, '')}.sum`]);
