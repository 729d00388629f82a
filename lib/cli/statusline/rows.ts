import type { OutputOf } from '@/lib/operations/operation';
import type { showStatus } from '@/lib/operations/workspace/status';
import { plain } from '@/lib/text/format';

const CODES = { none: 0, bold: 1, dim: 2, red: 31, yellow: 33, cyan: 36 } as const;
const SEPARATOR = ' · ';
const TASK_VALUES = 4;

type Cell = [text: string, style: keyof typeof CODES];
export type Row = Cell[];

const cellIf = (text: string | null | false, style: Cell[1]): Cell[] => (text ? [[text, style]] : []);

/** A text in place of the status says why there is none. */
export function statusRows(status: OutputOf<typeof showStatus> | string, used: number | null): Row[] {
  const context = cellIf(used !== null && `context ${Math.round(used)}%`, used !== null && used >= 80 ? 'red' : 'dim');
  if (typeof status === 'string') return [[['deck', 'bold'], ...context, [status, 'yellow']]];
  const { workspace, scope, repo, profile, values, pending, task_values } = status;
  const setting = ({ id, value }: (typeof values)[number]): Cell => [
    `${id} ${value}`,
    value === 'ask' ? 'yellow' : 'none',
  ];
  const more = task_values.length - TASK_VALUES;
  const own = [...task_values.slice(0, TASK_VALUES).map(setting), ...cellIf(more > 0 && `${more} more`, 'dim')];
  const rows: Row[] = [
    [
      [workspace, 'bold'],
      ...cellIf(scope && `scope ${scope}`, 'cyan'),
      ...cellIf(repo, 'cyan'),
      [`profile ${profile}`, 'none'],
      ...context,
    ],
    [...values.map(setting), [`${pending} to ask`, pending > 0 ? 'yellow' : 'dim']],
  ];
  return own.length > 0 ? [...rows, [['this task', 'dim'], ...own]] : rows;
}

/** Cuts each row to the width, where one is known. */
export function fitRows(rows: readonly Row[], width: number, coloured: boolean): string[] {
  return rows.map((row) => {
    let room = width > 0 ? width : Number.POSITIVE_INFINITY;
    const cells = row.flatMap(([text, style]) => {
      if (room < 1) return [];
      const letters = [...plain(text)];
      const shown = letters.length > room ? `${letters.slice(0, room - 1).join('')}…` : letters.join('');
      room -= letters.length + SEPARATOR.length;
      return coloured && style !== 'none' ? `\u001b[${CODES[style]}m${shown}\u001b[0m` : shown;
    });
    return cells.join(SEPARATOR);
  });
}
