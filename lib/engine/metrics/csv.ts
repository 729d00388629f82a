import { stringify } from 'csv-stringify/sync';
import type { Point } from './sample';

const COLUMNS: (keyof Point)[] = [
  ...(['at', 'task', 'level', 'gate', 'metric', 'repo', 'value', 'unit', 'better'] as const),
  ...(['gate_status', 'run', 'machine', 'reason'] as const),
];

/** Text is quoted and cannot start a formula; numbers are bare, negative ones too; a gap is an empty cell. */
export const metricsCsv = (points: Point[]): string =>
  stringify(points, { columns: COLUMNS, header: true, escape_formulas: true, quoted_string: true });
