CREATE TABLE `lead_choices` (
	`task` text NOT NULL,
	`id` text NOT NULL,
	`value` text NOT NULL,
	`reason` text,
	`actor` text NOT NULL,
	`at` text NOT NULL,
	PRIMARY KEY(`task`, `id`)
);
--> statement-breakpoint
CREATE TRIGGER lead_choices_stamp_insert AFTER INSERT ON lead_choices BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER lead_choices_stamp_update AFTER UPDATE ON lead_choices BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER lead_choices_stamp_delete AFTER DELETE ON lead_choices BEGIN INSERT INTO stamps VALUES ('task ' || old.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
