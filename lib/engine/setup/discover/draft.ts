import { Knowledge } from '@/lib/engine/knowledge';
import { withSchemas } from '@/lib/engine/setup/json-schemas';
import { type PlannedFile, planEdited } from '@/lib/system/file-plan';
import { type FileVersion, readText } from '@/lib/system/files';
import { digest } from '@/lib/system/names';
import { editYaml, type YamlEdit } from '@/lib/system/yaml-edit';

/** A workspace with edits that are not on disk yet. Its `knowledge` reads the files as they will be. */
export class Draft {
  knowledge: Knowledge;
  private readonly planned = new Map<string, PlannedFile>();

  constructor(start: Knowledge) {
    this.knowledge = start;
  }

  textOf(file: string): string | null {
    return this.planned.get(file)?.after ?? readText(file);
  }

  /** The file starts as `initial` if it is absent. */
  edit(file: string, edits: readonly YamlEdit[], initial = ''): void {
    if (edits.length > 0) this.write(file, editYaml(file, this.textOf(file) ?? initial, edits));
  }

  editDescriptor(edits: readonly YamlEdit[]): void {
    this.edit(this.knowledge.workspace.descriptor.file, edits);
  }

  write(file: string, text: string): void {
    // The first plan holds what the edits were made from, so that a change meanwhile is not written over.
    const first = this.planned.get(file) ?? planEdited(file, text);
    this.planned.set(file, { ...first, after: text, change: first.before === null ? 'created' : 'edited' });
    const overlay = [...this.planned].map(([name, { after }]): [string, FileVersion] => [
      name,
      { id: digest(after), text: after },
    ]);
    this.knowledge = new Knowledge(this.knowledge.env, new Map(overlay));
  }

  /** Adds those of the files that are neither on disk nor planned. */
  create(files: readonly PlannedFile[]): void {
    for (const { file, after } of files) if (this.textOf(file) === null) this.write(file, after);
  }

  get files(): PlannedFile[] {
    return withSchemas([...this.planned.values()].filter(({ before, after }) => before !== after));
  }
}
