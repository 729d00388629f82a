CREATE TABLE `acknowledgements` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`task` text NOT NULL,
	`change` text NOT NULL,
	`actor` text NOT NULL,
	`at` text NOT NULL,
	`ended_at` text
);
--> statement-breakpoint
CREATE INDEX `acknowledgements_task` ON `acknowledgements` (`task`);--> statement-breakpoint
CREATE TABLE `diffs` (
	`task` text NOT NULL,
	`id` text NOT NULL,
	`at` text NOT NULL,
	`content` blob NOT NULL,
	PRIMARY KEY(`task`, `id`)
);
--> statement-breakpoint
CREATE TABLE `last_looks` (
	`task` text NOT NULL,
	`person` text NOT NULL,
	`at` text NOT NULL,
	`diffs` text NOT NULL,
	PRIMARY KEY(`task`, `person`)
);
--> statement-breakpoint
CREATE TABLE `patches` (
	`task` text NOT NULL,
	`id` text NOT NULL,
	`at` text NOT NULL,
	`content` blob NOT NULL,
	PRIMARY KEY(`task`, `id`)
);
--> statement-breakpoint
CREATE TABLE `test_reports` (
	`id` text PRIMARY KEY NOT NULL,
	`content` blob NOT NULL
);
--> statement-breakpoint
ALTER TABLE `shares` ADD `diff` integer DEFAULT false NOT NULL;