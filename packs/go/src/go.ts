// What Go says of its module and workspace files.
import path from 'node:path';
import * as z from 'zod';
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
