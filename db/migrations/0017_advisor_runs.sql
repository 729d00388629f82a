CREATE TABLE `advisor_runs` (
	`id` text PRIMARY KEY NOT NULL,
	`started` text NOT NULL,
	`consultation` text,
	`run` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `advisor_runs_started` ON `advisor_runs` (`started`);--> statement-breakpoint
CREATE INDEX `advisor_runs_consultation` ON `advisor_runs` (`consultation`);