import type { Drift } from './drift';

export const DRIFT_WORDS: Record<Drift['state'], string> = {
  changed: 'Edited, not saved',
  new: 'New, not saved',
  conflict: 'Conflict',
  left_out: 'Left out',
  outdated: 'Changed in its pack',
  gone: 'Deleted here',
};
