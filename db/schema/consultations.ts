import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';
import type { Consultation } from '@/lib/engine/consultations/consultation';
import type { StageEvent } from '@/lib/engine/consultations/stages';

export const consultations = sqliteTable(
  'consultations',
  {
    seq: integer().primaryKey({ autoIncrement: true }),
    id: text().notNull().unique(),
    task: text(),
    /** The pack's file is the truth from then on. The row stays for when that pack is not loaded. */
    published: integer({ mode: 'boolean' }).notNull().default(false),
    record: text({ mode: 'json' }).$type<Consultation>().notNull(),
  },
  (table) => [index('consultations_task').on(table.task)],
);

export const stageEvents = sqliteTable(
  'stage_events',
  {
    seq: integer().primaryKey({ autoIncrement: true }),
    task: text().notNull(),
    event: text({ mode: 'json' }).$type<StageEvent>().notNull(),
  },
  (table) => [index('stage_events_task').on(table.task)],
);
