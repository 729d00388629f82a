import * as z from 'zod';
import { taskSchema } from '@/lib/engine/board/task';
import { lookupSchema } from '@/lib/engine/change/pull';
import { baseSchema, reportSchema, workspaceReportSchema } from '@/lib/engine/change/report';
import { consultationViewSchema } from '@/lib/engine/consultations/consultation';
import { stageEventSchema } from '@/lib/engine/consultations/stages';
import { mountReportSchema } from '@/lib/engine/mounts/report';
import { resultSchema, runEndSchema, runStartSchema, snapshotSchema, waiverSchema } from '@/lib/engine/runs/records';
import { leadChoiceSchema, settingSchema } from '@/lib/engine/toggles/resolve';
import type { TaskRecords } from './records';
import { NO_BOARD, NOTHING_ASKED } from './records';
import { bundleSchema } from './schema';

const runSchema = runStartSchema.extend({
  actor: z.string(),
  origin: z.enum(['local', 'ci']),
  results: z.array(resultSchema.extend({ seq: z.number() })),
  end: runEndSchema.nullable(),
  heartbeat: z.object({ at: z.string(), running: z.array(z.string()) }).nullable(),
});

/** A task's records as JSON. It leaves out what the server could not read, so it can plan a run but not say READY. */
export const packedRecordsSchema = z.object({
  task: z.string(),
  runs: z.array(runSchema),
  snapshots: z.array(z.tuple([z.string(), snapshotSchema])),
  reports: z.array(reportSchema),
  workspace: workspaceReportSchema.optional(),
  bases: z.array(baseSchema.extend({ repo: z.string(), clone: z.string(), seen: z.string() })).default([]),
  choices: z.array(settingSchema.extend({ id: z.string(), repo: z.string().nullable() })).default([]),
  lead_choices: z.array(leadChoiceSchema).default([]),
  waivers: z.array(waiverSchema),
  on_board: taskSchema.nullable(),
  acceptances: z.array(z.object({ criterion: z.string(), actor: z.string(), at: z.string() })),
  unchanged: bundleSchema.shape.change.shape.no_change,
  consultations: z.array(consultationViewSchema),
  stage_events: z.array(stageEventSchema),
  pulls: lookupSchema.nullable(),
  mounts: z.array(mountReportSchema).default([]),
});
type Packed = z.infer<typeof packedRecordsSchema>;

export function pack({
  task,
  runs,
  snapshots,
  reports,
  workspace,
  bases = [],
  choices = [],
  leadChoices = [],
  waivers,
  pulls,
  mounts = [],
  board = NO_BOARD,
  asked = NOTHING_ASKED,
}: TaskRecords): Packed {
  return {
    task,
    runs: [...runs],
    snapshots: [...snapshots],
    reports: [...reports.values()],
    workspace,
    bases: [...bases],
    choices: [...choices],
    lead_choices: [...leadChoices],
    waivers: [...waivers],
    on_board: board.task,
    acceptances: [...board.acceptances],
    unchanged: board.unchanged,
    consultations: [...asked.consultations],
    stage_events: [...asked.events],
    pulls: pulls ?? null,
    mounts: [...mounts],
  };
}

export function unpack(packed: Packed): TaskRecords {
  const { task, runs, workspace, bases, choices, waivers, acceptances, unchanged, consultations } = packed;
  return {
    task,
    runs,
    workspace,
    bases,
    choices,
    waivers,
    leadChoices: packed.lead_choices,
    snapshots: new Map(packed.snapshots),
    reports: new Map(packed.reports.map((report) => [report.repo, report])),
    board: { ...NO_BOARD, task: packed.on_board, acceptances, unchanged },
    asked: { ...NOTHING_ASKED, consultations, events: packed.stage_events },
    pulls: packed.pulls ?? undefined,
    mounts: packed.mounts,
  };
}
