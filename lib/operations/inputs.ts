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
  .max(LIMITS.reasonLength, `a reason has at most ${LIMITS.reasonLength} characters`);

export const noInput = z.object({});
