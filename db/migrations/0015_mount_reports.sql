CREATE TABLE `mount_reports` (
	`task` text NOT NULL,
	`machine` text NOT NULL,
	`report` text NOT NULL,
	PRIMARY KEY(`task`, `machine`)
);
