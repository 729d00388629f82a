import { paint } from './format';

const MARKS: Record<string, string> = {
  passed: paint('green', 'ok  '),
  current: paint('dim', 'ok  '),
  failed: paint('red', 'FAIL'),
  blocked: paint('yellow', '??  '),
  interrupted: paint('yellow', '??  '),
  missing: paint('yellow', '??  '),
  stale: paint('yellow', 'OLD '),
};

/** Four characters wide. Anything that did not apply or was not attempted is `--`. */
export const mark = (status: string): string => MARKS[status] ?? paint('dim', '--  ');
