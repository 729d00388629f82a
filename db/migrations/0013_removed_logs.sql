CREATE TABLE `removed_logs` (
	`file` text PRIMARY KEY NOT NULL,
	`at` text NOT NULL,
	`kept_days` integer NOT NULL
);
