CREATE TABLE `pull_lookups` (
	`task` text PRIMARY KEY NOT NULL,
	`lookup` text NOT NULL,
	`earlier` text NOT NULL
);
