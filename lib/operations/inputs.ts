import * as z from 'zod';
import { LIMITS } from '@/lib/system/limits';

/** Any text on one line, such as `#31` or `fix/a`. Browsers rewrite `.` and `..` in a URL. */
export const taskInput = z
  .string()
  .trim()
  .min(1, 'a task id cannot be empty')
  .max(LIMITS.taskIdLength, `a task id has at most ${LIMITS.taskIdLength} characters`)
  .regex(/^(?!\.\.?$)\P{Cc}*$/u, 'a task id is one line of text, and more than dots');

export const reasonInput = z
  .string()
  .trim()
  .min(1, 'a reason cannot be blank')
  .max(LIMITS.reasonLength, `a reason has at most ${LIMITS.reasonLength} characters`)
  // The placeholder in the commands that deck prints.
  .refine((text) => text !== 'REASON', 'put your reason in place of REASON');

export const noInput = z.object({});

/** Without a zone it is local. */
export const timeInput = z
  .string()
  .regex(
    /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?$/,
    'write a time such as 2026-03-02T09:00',
  )
  .refine((time) => z.iso.date().safeParse(time.slice(0, 10)).success, 'that is not a time on the calendar')
  // A date alone would be read as UTC, and every other time without a zone as local.
  .transform((time) => new Date(time.length === 10 ? `${time}T00:00` : time))
  .pipe(z.date('that is not a time on the calendar'))
  .transform((date) => date.toISOString());
