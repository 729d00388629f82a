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
CREATE TABLE `test_failures` (
	`seq` integer PRIMARY KEY NOT NULL,
	`check_key` text NOT NULL,
	`inputs` text NOT NULL,
	`gate` text NOT NULL,
	`repo` text,
	`name` text NOT NULL,
	`file` text,
	`failed_run` text NOT NULL,
	`in_ci` integer NOT NULL,
	`on_stage` integer NOT NULL,
	`passed_run` text,
	`passed_at` text
);
--> statement-breakpoint
CREATE INDEX `test_failures_open` ON `test_failures` (`inputs`) WHERE passed_run is null;--> statement-breakpoint
CREATE INDEX `test_failures_flaky` ON `test_failures` (`check_key`,`name`,`file`,`passed_at`) WHERE passed_run is not null;--> statement-breakpoint
CREATE TABLE `test_reports` (
	`id` text PRIMARY KEY NOT NULL,
	`at` text NOT NULL,
	`content` blob NOT NULL
);
--> statement-breakpoint
ALTER TABLE `shares` ADD `diff` integer DEFAULT false NOT NULL;