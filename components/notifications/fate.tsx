import type { ReactNode } from 'react';
import { type Status, StatusMark } from '@/components/ui/status';
import type { Delivery } from '@/lib/operations/notifications/views';

const LOOKS: Record<Delivery['state'], [Status, string]> = {
  delivered: ['passed', 'Delivered'],
  waiting: ['pending', 'Waiting'],
  failed: ['failed', 'Failed'],
  superseded: ['skipped', 'Superseded'],
};

export function Fate({ state }: Pick<Delivery, 'state'>): ReactNode {
  const [status, word] = LOOKS[state];
  return <StatusMark status={status}>{word}</StatusMark>;
}
