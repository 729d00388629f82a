CREATE TABLE `task_waits` (
	`task` text NOT NULL,
	`waits_for` text NOT NULL,
	PRIMARY KEY(`task`, `waits_for`)
);
--> statement-breakpoint
CREATE TABLE `consultations` (
	`seq` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`id` text NOT NULL,
	`task` text,
	`published` integer DEFAULT false NOT NULL,
	`record` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `consultations_id_unique` ON `consultations` (`id`);--> statement-breakpoint
CREATE INDEX `consultations_task` ON `consultations` (`task`);--> statement-breakpoint
CREATE TABLE `stage_events` (
	`seq` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`task` text NOT NULL,
	`event` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `stage_events_task` ON `stage_events` (`task`);