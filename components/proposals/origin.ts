import { HISTORY } from '@/lib/engine/proposals/drafts';

export const originOf = (by: string | null): string =>
  by === HISTORY ? 'From commits, without a model' : `Drafted by ${by ?? 'a model'}`;
