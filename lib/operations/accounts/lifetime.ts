import * as z from 'zod';
import { DAY_MS } from '@/lib/system/limits';

export const inDays = (days: number, from = Date.now()): string => new Date(from + days * DAY_MS).toISOString();

/** A form sends its number as text. */
export function daysInput(what: string, most: number, usual: number) {
  const rule = `${what} lasts a whole number of days, from 1 to ${most}`;
  return z.coerce.number<number>(rule).int(rule).min(1, rule).max(most, rule).default(usual);
}

export function credentialStatus(credential: {
  expiresAt: string;
  revokedAt: string | null;
}): 'active' | 'expired' | 'revoked' {
  if (credential.revokedAt) return 'revoked';
  return credential.expiresAt > new Date().toISOString() ? 'active' : 'expired';
}
