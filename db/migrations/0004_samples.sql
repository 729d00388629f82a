CREATE TABLE `samples` (
	`seq` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`series_key` text NOT NULL,
	`at` text NOT NULL,
	`task` text NOT NULL,
	`level` text NOT NULL,
	`gate` text NOT NULL,
	`metric` text NOT NULL,
	`repo` text,
	`value` real,
	`unit` text NOT NULL,
	`better` text,
	`run` text,
	`check_key` text,
	`gate_status` text,
	`machine` text,
	`reason` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `samples_run` ON `samples` (`run`,`check_key`,`metric`);--> statement-breakpoint
CREATE INDEX `samples_by_time` ON `samples` (`series_key`,`repo`,`at`,`seq`,`value`);--> statement-breakpoint
CREATE INDEX `samples_by_value` ON `samples` (`series_key`,`repo`,`value`,`at`);--> statement-breakpoint
CREATE TRIGGER samples_no_update BEFORE UPDATE ON samples BEGIN SELECT RAISE(ABORT, 'samples is append-only'); END;
CREATE TRIGGER samples_no_delete BEFORE DELETE ON samples BEGIN SELECT RAISE(ABORT, 'samples is append-only'); END;
