import * as z from 'zod';

export const roleSchema = z.enum(['viewer', 'member', 'lead', 'admin', 'ci', 'agent']);
export type Role = z.infer<typeof roleSchema>;

/** Who may call an operation. */
export const MAY = {
  read: roleSchema.options,
  sendEvidence: ['member', 'lead', 'admin', 'ci', 'agent'],
  work: ['member', 'lead', 'admin', 'agent'],
  /** What only a person may say: an agent never accepts its own work. */
  judge: ['member', 'lead', 'admin'],
  decide: ['lead', 'admin'],
  administer: ['admin'],
} as const satisfies Record<string, readonly Role[]>;

/** Comes from the credential, never from the input of a call. */
export interface Actor {
  readonly name: string;
  readonly role: Role;
}
