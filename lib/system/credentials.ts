import { createHash, randomBytes } from 'node:crypto';

export const newSecret = (): string => randomBytes(32).toString('base64url');

/** A fast hash is enough: the secrets are 256 random bits, not passwords. */
export const hashSecret = (secret: string): string => createHash('sha256').update(secret).digest('hex');
