CREATE TABLE `costs` (
	`task` text NOT NULL,
	`session` text NOT NULL,
	`actor` text NOT NULL,
	`cost` text NOT NULL,
	PRIMARY KEY(`task`, `session`)
);
