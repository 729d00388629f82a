import type { Aside } from './ledger';

export const ASIDE_WHY: Record<Aside['why'], string> = {
  proposed: 'proposed',
  set_aside: 'set aside',
  interrupted: 'cut short when the server stopped',
};

export const ASIDE_STATES: Record<Aside['state'], string> = {
  unsent: 'Not pushed',
  pushed: 'No pull request',
  open: 'In review',
  merged: 'Merged',
  closed: 'Closed',
  gone: 'Branch deleted',
};
