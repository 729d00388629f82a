import type { ReactNode } from 'react';
import { ASK } from '@/lib/engine/packs/toggles';

export function Reason({ value, reason }: { value: string | null; reason: string | null }): ReactNode {
  if (!reason && value === ASK) return <p className="text-muted">Left open.</p>;
  return reason ? (
    <p className="wrap-anywhere whitespace-pre-line">{reason}</p>
  ) : (
    <p className="text-warn">No reason was recorded.</p>
  );
}
