CREATE TABLE `imports` (
	`key` text NOT NULL,
	`server` text NOT NULL,
	PRIMARY KEY(`server`, `key`)
);
