import path from 'node:path';
import { type Db, inTransaction } from '@/db/open';
import { findClaim } from '@/db/queries/board';
import { findFrozen, workOfTask } from '@/db/queries/bundles';
import {
  type ConsultationRow,
  consultationRows,
  putConsultation,
  stageEventsOf,
  tasksWithStageEvents,
} from '@/db/queries/consultations';
import { recordsStamp } from '@/db/queries/stamps';
import { mayBlockOtherTasks } from '@/lib/engine/bundles/consultations';
import type { ConsultationRecords, OtherTaskConsultations } from '@/lib/engine/bundles/records';
import {
  type Consultation,
  type ConsultationView,
  consultationSchema,
  stateOf,
  versionOf,
} from '@/lib/engine/consultations/consultation';
import {
  type PublishedConsultation,
  readPublished,
  type UnreadableFile,
  updatePublished,
} from '@/lib/engine/consultations/published';
import { stagesOf, type TaskStages } from '@/lib/engine/consultations/stages';
import type { Knowledge } from '@/lib/engine/knowledge';
import type { Context } from '@/lib/operations/context';
import { rankOf } from '@/lib/operations/roles';
import { cached } from '@/lib/system/cache';
import { DeckError } from '@/lib/system/errors';
import { maskOutput } from '@/lib/system/mask';
import { compactTimestamp } from '@/lib/system/names';
import { suggestName } from '@/lib/system/nearest';
import type { Problem } from '@/lib/system/problems';
import { groupBy, unique } from '@/lib/system/words';

export const LOCAL = 'local';
const AMBIGUOUS_LISTED = 8;

/** Consultations in the records and in packs, as one. It reads the packs once, so make a new one to see another's edit there. */
export class ConsultationStore {
  readonly problems: Problem[];
  private readonly published: Map<string, PublishedConsultation>;
  private readonly unread: UnreadableFile[];

  constructor(
    private readonly db: Db,
    private readonly knowledge: Knowledge,
  ) {
    const { published, unread, problems } = readPublished(knowledge);
    this.published = new Map(published.toReversed().map((each) => [each.consultation.id, each]));
    this.problems = problems;
    this.unread = unread;
  }

  static async of(context: Context): Promise<ConsultationStore> {
    return new ConsultationStore(await context.records(), context.knowledge);
  }

  /** Oldest first, local ones before published. */
  all(task?: string): ConsultationView[] {
    return task === undefined ? [...this.cached('consultations', () => this.read())] : this.read(task);
  }

  /** The stages of each task that has a consultation or a stage. */
  allStages(): TaskStages[] {
    return this.cached('stages', () => {
      const asked = groupBy(this.all(), ({ task }) => task);
      const staged = new Set(tasksWithStageEvents(this.db));
      const tasks = unique([...asked.keys(), ...staged]).filter((task) => task !== null);
      return tasks.map((task) =>
        stagesOf(task, asked.get(task) ?? [], staged.has(task) ? stageEventsOf(this.db, task) : []),
      );
    });
  }

  private cached<T>(name: string, compute: () => T): T {
    return cached(name, [this.db, recordsStamp(this.db), ...this.published.values()], compute);
  }

  private read(task?: string): ConsultationView[] {
    const rows = consultationRows(this.db, { task });
    const known = new Set(rows.map(({ record }) => record.id));
    const others = [...this.published.values()]
      .reverse()
      .filter(({ consultation }) => !known.has(consultation.id) && (task === undefined || consultation.task === task));
    const views = [...rows.map((row) => this.fromRow(row)), ...others.map(fromFile)];
    return [...views.filter(({ _origin }) => _origin === LOCAL), ...views.filter(({ _origin }) => _origin !== LOCAL)];
  }

  find(id: string): ConsultationView | undefined {
    const [row] = consultationRows(this.db, { id });
    const file = this.published.get(id);
    return row ? this.fromRow(row) : file && fromFile(file);
  }

  /** By its id, or by an end of it that only one has. */
  require(given: string): ConsultationView {
    const exact = this.find(given);
    if (exact) return exact;
    const all = this.all();
    const [only, ...more] = all.filter(({ id }) => id.endsWith(given));
    if (only && more.length === 0) return only;
    if (!only) this.requireReadable(given);
    if (!only)
      throw new DeckError(
        'not_found',
        `There is no consultation "${given}".`,
        all.length > 0 ? suggestName(given, all.map(({ id }) => id).reverse()) : 'None has been filed.',
      );
    const listed = [only, ...more]
      .slice(0, AMBIGUOUS_LISTED)
      .map(({ id }) => `\n    ${id}`)
      .join('');
    throw new DeckError('conflict', `"${given}" is the end of ${more.length + 1} ids.`, `Give more of one:${listed}`);
  }

  /** A round's questions, or the one consultation that the id names. */
  requireSome(given: string): ConsultationView[] {
    const round = this.all().filter(({ round }) => round === given);
    return round.length > 0 ? round : [this.require(given)];
  }

  /** Call inside a transaction, together with whatever decided that it may be filed. */
  add({ actor }: Context, fields: Partial<Consultation> & Pick<Consultation, 'question'>): ConsultationView {
    const asked_at = fields.asked_at ?? new Date().toISOString();
    const id = newConsultationId(fields.question, asked_at, (candidate) => this.find(candidate) !== undefined);
    const stage = fields.task ? this.stagesOf(fields.task).stage : null;
    const record = consultationSchema.parse({
      id,
      status: 'open',
      asked_at,
      asked_in: this.knowledge.session,
      asked_by: actor.name,
      asked_as: rankOf(actor),
      weighed: { by: actor.name, role: rankOf(actor) },
      stage,
      ...fields,
    });
    putConsultation(this.db, { record, published: false });
    return this.require(id);
  }

  /** `change` sees the consultation as it is under the lock of its home. */
  async update(
    { id, _origin, _path }: ConsultationView,
    change: (consultation: Consultation) => Consultation,
  ): Promise<ConsultationView> {
    if (_origin === LOCAL) return inTransaction(this.db, () => this.updateRow(id, change));
    let after: Consultation | undefined;
    await updatePublished(_path, (before) => {
      after = change(newer(before, consultationRows(this.db, { id })[0]?.record));
      return after;
    });
    if (after) {
      this.published.set(id, { consultation: after, pack: _origin, file: _path });

      // The record stands in where the file is absent, as on another branch, and must not forget a veto.
      for (const row of consultationRows(this.db, { id })) putConsultation(this.db, { ...row, record: after });
    }
    return this.require(id);
  }

  stagesOf(task: string): TaskStages {
    return stagesOf(task, this.all(task), stageEventsOf(this.db, task));
  }

  recordsOf(task: string): ConsultationRecords {
    return {
      entries: this.all(task),
      events: stageEventsOf(this.db, task),
      find: (id) => this.find(id),
      unread: this.unread.filter(({ mayConcern }) => mayConcern(task)),
      elsewhere: this.blockingOthers().filter((other) => other.task !== task),
      claimedIn: findClaim(this.db, task)?.session,
    };
  }

  private blockingOthers(): OtherTaskConsultations[] {
    const mayHold = this.cached('tasks that may hold others', () => {
      const asked = groupBy(this.all(), ({ task }) => task);
      return this.allStages()
        .map((stages) => ({ task: stages.task, consultations: asked.get(stages.task) ?? [], stages }))
        .filter(({ consultations, stages }) => mayBlockOtherTasks(consultations, stages));
    });
    return mayHold.map((each) => ({
      ...each,
      isFinished: findFrozen(this.db, each.task)?.active ?? false,
      work: workOfTask(this.db, each.task),
    }));
  }

  private updateRow(id: string, change: (consultation: Consultation) => Consultation): ConsultationView {
    for (const { record, published } of consultationRows(this.db, { id })) {
      if (published) this.requireReadable(id);
      // With its file gone it is local again, or the file's return would hide this change.
      putConsultation(this.db, { record: change(record), published: false });
    }
    return this.require(id);
  }

  private requireReadable(idEnd: string): void {
    const problem = this.unread.find(({ file }) => path.basename(file, '.json').endsWith(idEnd))?.problem;
    if (problem) throw new DeckError('invalid_file', problem.message, problem.next, problem.source);
  }

  /** A local record hides a published one with its id, until it is published itself. */
  private fromRow({ record, published }: ConsultationRow): ConsultationView {
    const file = published ? this.published.get(record.id) : undefined;
    if (file) return fromFile({ ...file, consultation: newer(file.consultation, record) });
    return { ...record, state: stateOf(record), _origin: LOCAL, _path: this.db.$client.name };
  }
}

/** An older copy of a file, as on another branch, takes back nothing that was said since. */
const newer = (inFile: Consultation, recorded: Consultation | undefined): Consultation =>
  recorded && versionOf(recorded) > versionOf(inFile) ? recorded : inFile;

const fromFile = ({ consultation, pack, file }: PublishedConsultation): ConsultationView => ({
  ...consultation,
  state: stateOf(consultation),
  _origin: pack,
  _path: file,
});

/** `YYYYMMDD-HHMMSS-` and the start of the text. With its signs gone, a secret in an id could not be masked later. */
export function newConsultationId(words: string, at: string, isTaken: (id: string) => boolean): string {
  const dashed = maskOutput(words)
    .slice(0, 40)
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '');
  const stem = `${compactTimestamp(at)}-${dashed || 'question'}`;
  for (let count = 1; ; count++) {
    const id = count === 1 ? stem : `${stem}-${count}`;
    if (!isTaken(id)) return id;
  }
}
