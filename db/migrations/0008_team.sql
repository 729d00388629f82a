CREATE TABLE `revisions` (
	`task` text NOT NULL,
	`number` integer NOT NULL,
	`at` text NOT NULL,
	`actor` text NOT NULL,
	`state` text NOT NULL,
	`headline` text NOT NULL,
	`bundle` text NOT NULL,
	PRIMARY KEY(`task`, `number`)
);
--> statement-breakpoint
CREATE TABLE `copies` (
	`key` text PRIMARY KEY NOT NULL,
	`at` text NOT NULL,
	`answer` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `logins` (
	`hash` text PRIMARY KEY NOT NULL,
	`code` text NOT NULL,
	`machine` text NOT NULL,
	`personal` integer NOT NULL,
	`expires_at` text NOT NULL,
	`state` text NOT NULL,
	`person` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `logins_code_unique` ON `logins` (`code`);--> statement-breakpoint
CREATE TABLE `outbox` (
	`seq` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`server` text NOT NULL,
	`at` text NOT NULL,
	`subject` text NOT NULL,
	`operation` text NOT NULL,
	`input` text NOT NULL,
	`refusal` text
);
--> statement-breakpoint
CREATE INDEX `outbox_server` ON `outbox` (`server`,`seq`);
CREATE TRIGGER revisions_no_update BEFORE UPDATE ON revisions BEGIN SELECT RAISE(ABORT, 'revisions is append-only'); END;
CREATE TRIGGER revisions_no_delete BEFORE DELETE ON revisions BEGIN SELECT RAISE(ABORT, 'revisions is append-only'); END;
