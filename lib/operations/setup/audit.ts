import type { AuditNote } from '@/lib/operations/operation';
import { isDeckError } from '@/lib/system/errors';

/** These commands also run where no workspace loads. There are no records to write to then. */
export function auditIfInWorkspace(subject: string, changesIt: () => boolean): AuditNote | null {
  try {
    return changesIt() ? { subject } : null;
  } catch (error) {
    if (isDeckError(error)) return null;
    throw error;
  }
}
