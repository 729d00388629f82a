import { index, integer, sqliteTable, text } from 'drizzle-orm/sqlite-core';

const timestamp = (name: string) => integer(name, { mode: 'timestamp_ms' });
const timestamps = { createdAt: timestamp('created_at').notNull(), updatedAt: timestamp('updated_at').notNull() };
export const userReference = (name: string) =>
  text(name)
    .notNull()
    .references(() => users.id, { onDelete: 'cascade' });

// better-auth owns the shape of users, sessions, accounts and verifications.

export const users = sqliteTable('users', {
  id: text().primaryKey(),
  name: text().notNull(),
  email: text().notNull().unique(),
  emailVerified: integer('email_verified', { mode: 'boolean' }).notNull(),
  image: text(),
  role: text().notNull(),
  /** Who they are on each type of tracker. */
  logins: text({ mode: 'json' }).$type<Record<string, string>>().notNull().default({}),
  signedInAt: text('signed_in_at'),
  /** The row stays, so that nobody else takes a name that records hold. */
  removedAt: text('removed_at'),
  ...timestamps,
});

export const sessions = sqliteTable(
  'sessions',
  {
    id: text().primaryKey(),
    token: text().notNull().unique(),
    userId: userReference('user_id'),
    expiresAt: timestamp('expires_at').notNull(),
    ipAddress: text('ip_address'),
    userAgent: text('user_agent'),
    ...timestamps,
  },
  (table) => [index('sessions_user').on(table.userId)],
);

export const accounts = sqliteTable(
  'accounts',
  {
    id: text().primaryKey(),
    accountId: text('account_id').notNull(),
    providerId: text('provider_id').notNull(),
    userId: userReference('user_id'),
    accessToken: text('access_token'),
    refreshToken: text('refresh_token'),
    idToken: text('id_token'),
    accessTokenExpiresAt: timestamp('access_token_expires_at'),
    refreshTokenExpiresAt: timestamp('refresh_token_expires_at'),
    scope: text(),
    password: text(),
    ...timestamps,
  },
  (table) => [index('accounts_user').on(table.userId)],
);

export const verifications = sqliteTable(
  'verifications',
  {
    id: text().primaryKey(),
    identifier: text().notNull(),
    value: text().notNull(),
    expiresAt: timestamp('expires_at').notNull(),
    ...timestamps,
  },
  (table) => [index('verifications_identifier').on(table.identifier)],
);

/** Links that have not been used. Only a hash of each secret is kept. */
export const signInLinks = sqliteTable('sign_in_links', {
  hash: text().primaryKey(),
  userId: userReference('user_id'),
  /** An invitation and a reset also let the person choose a password. */
  kind: text({ enum: ['sign_in', 'invitation', 'reset'] })
    .notNull()
    .default('sign_in'),
  expiresAt: text('expires_at').notNull(),
});

/** API tokens. Only a hash of each secret is kept, and a token goes when its owner does. */
export const tokens = sqliteTable('tokens', {
  id: text().primaryKey(),
  name: text().notNull(),
  role: text().notNull(),
  hash: text().notNull().unique(),
  ownerId: userReference('owner_id'),
  createdAt: text('created_at').notNull(),
  expiresAt: text('expires_at').notNull(),
  revokedAt: text('revoked_at'),
  usedAt: text('used_at'),
});

/** On the server: terminals that a person has let in, until each fetches its token. */
export const approvedLogins = sqliteTable('approved_logins', {
  /** Of the secret that only the terminal knows. */
  hash: text().primaryKey(),
  person: text().notNull(),
  machine: text().notNull(),
  role: text().notNull(),
  expiresAt: text('expires_at').notNull(),
});
