CREATE TABLE `claims` (
	`task` text PRIMARY KEY NOT NULL,
	`session` text NOT NULL,
	`actor` text NOT NULL,
	`at` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `task_terms` (
	`task` text NOT NULL,
	`kind` text NOT NULL,
	`text` text NOT NULL,
	PRIMARY KEY(`task`, `kind`, `text`)
);
--> statement-breakpoint
CREATE TRIGGER task_terms_stamp_insert AFTER INSERT ON task_terms BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER task_terms_stamp_update AFTER UPDATE ON task_terms BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER task_terms_stamp_delete AFTER DELETE ON task_terms BEGIN INSERT INTO stamps VALUES ('task ' || old.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
