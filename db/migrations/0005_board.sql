CREATE TABLE `acceptances` (
	`task` text NOT NULL,
	`criterion` text NOT NULL,
	`actor` text NOT NULL,
	`at` text NOT NULL,
	PRIMARY KEY(`task`, `criterion`)
);
--> statement-breakpoint
CREATE TABLE `frozen_bundles` (
	`task` text PRIMARY KEY NOT NULL,
	`cause` text NOT NULL,
	`active` integer NOT NULL,
	`bundle` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `issued_ids` (
	`task` text PRIMARY KEY NOT NULL
);
--> statement-breakpoint
CREATE TABLE `task_repos` (
	`task` text PRIMARY KEY NOT NULL,
	`repos` text NOT NULL,
	`actor` text NOT NULL,
	`at` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `unchanged_repos` (
	`task` text NOT NULL,
	`repo` text NOT NULL,
	`reason` text NOT NULL,
	`actor` text NOT NULL,
	`at` text NOT NULL,
	PRIMARY KEY(`task`, `repo`)
);
