CREATE TABLE `bases` (
	`repo` text NOT NULL,
	`branch` text NOT NULL,
	`base` text NOT NULL,
	PRIMARY KEY(`repo`, `branch`)
);
--> statement-breakpoint
CREATE TABLE `workspace_reports` (
	`task` text PRIMARY KEY NOT NULL,
	`report` text NOT NULL
);
--> statement-breakpoint
ALTER TABLE `waivers` ADD `ended_at` text;--> statement-breakpoint
ALTER TABLE `waivers` ADD `edits` text;--> statement-breakpoint

-- A report of format 1 says what the task changed by its commits alone.
UPDATE reports SET report = json_set(report, '$.changed', 'own') WHERE json_array_length(report, '$.commits') > 0;

CREATE TRIGGER workspace_reports_stamp_insert AFTER INSERT ON workspace_reports BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER workspace_reports_stamp_update AFTER UPDATE ON workspace_reports BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER workspace_reports_stamp_delete AFTER DELETE ON workspace_reports BEGIN INSERT INTO stamps VALUES ('task ' || old.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER bases_stamp_insert AFTER INSERT ON bases BEGIN INSERT INTO stamps VALUES ('repo ' || new.repo, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER bases_stamp_update AFTER UPDATE ON bases BEGIN INSERT INTO stamps VALUES ('repo ' || new.repo, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER bases_stamp_delete AFTER DELETE ON bases BEGIN INSERT INTO stamps VALUES ('repo ' || old.repo, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;

-- An accepted edit of the policy holds for every task.
CREATE TRIGGER edits_stamp_insert AFTER INSERT ON waivers WHEN new.edits IS NOT NULL BEGIN INSERT INTO stamps VALUES ('late', random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER edits_stamp_update AFTER UPDATE ON waivers WHEN new.edits IS NOT NULL BEGIN INSERT INTO stamps VALUES ('late', random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;

-- A task's reports no longer depend on another task's.
DROP TRIGGER reports_stamp_insert;
DROP TRIGGER reports_stamp_update;
DROP TRIGGER reports_stamp_delete;
CREATE TRIGGER reports_stamp_insert AFTER INSERT ON reports BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER reports_stamp_update AFTER UPDATE ON reports BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER reports_stamp_delete AFTER DELETE ON reports BEGIN INSERT INTO stamps VALUES ('task ' || old.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
