CREATE TABLE `heartbeats` (
	`run` text PRIMARY KEY NOT NULL,
	`at` text NOT NULL,
	`running` text NOT NULL,
	FOREIGN KEY (`run`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `reports` (
	`task` text NOT NULL,
	`repo` text NOT NULL,
	`at` text NOT NULL,
	`report` text NOT NULL,
	PRIMARY KEY(`task`, `repo`)
);
--> statement-breakpoint
CREATE INDEX `reports_repo` ON `reports` (`repo`,`at`);--> statement-breakpoint
CREATE TABLE `results` (
	`seq` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`run` text NOT NULL,
	`check_key` text NOT NULL,
	`repo` text,
	`result` text NOT NULL,
	FOREIGN KEY (`run`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `results_run_check` ON `results` (`run`,`check_key`);--> statement-breakpoint
CREATE INDEX `results_repo` ON `results` (`repo`,`run`);--> statement-breakpoint
CREATE TABLE `run_ends` (
	`run` text PRIMARY KEY NOT NULL,
	`outcome` text NOT NULL,
	`finished` text NOT NULL,
	FOREIGN KEY (`run`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `runs` (
	`seq` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`id` text NOT NULL,
	`task` text NOT NULL,
	`actor` text NOT NULL,
	`origin` text NOT NULL,
	`start` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `runs_id_unique` ON `runs` (`id`);--> statement-breakpoint
CREATE INDEX `runs_task` ON `runs` (`task`,`seq`);--> statement-breakpoint
CREATE TABLE `snapshots` (
	`id` text PRIMARY KEY NOT NULL,
	`units` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `waivers` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`task` text NOT NULL,
	`blocker` text NOT NULL,
	`inputs` text NOT NULL,
	`reason` text NOT NULL,
	`actor` text NOT NULL,
	`at` text NOT NULL,
	`withdrawn_at` text
);
--> statement-breakpoint
CREATE INDEX `waivers_task` ON `waivers` (`task`);