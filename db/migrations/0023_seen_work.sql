CREATE TABLE `seen_work` (
	`seq` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`task` text NOT NULL,
	`repo` text NOT NULL,
	`branch` text NOT NULL,
	`latest` text NOT NULL,
	`difference` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `seen_work_once` ON `seen_work` (`task`,`repo`,`branch`,`latest`);--> statement-breakpoint
CREATE INDEX `seen_work_latest` ON `seen_work` (`repo`,`latest`);
--> statement-breakpoint
INSERT OR IGNORE INTO seen_work (task, repo, branch, latest, difference)
SELECT task, repo, iif(report ->> 'own_branch', ifnull(report ->> 'branch', ''), ''),
	(report ->> '$.commits[0].at') || ' ' || (report ->> '$.commits[0].subject'), ifnull(report ->> 'difference', '')
FROM reports WHERE report ->> 'live' AND report ->> '$.commits[0].at' IS NOT NULL ORDER BY at;
CREATE TRIGGER stage_events_asked_insert AFTER INSERT ON stage_events BEGIN INSERT INTO stamps VALUES ('asked', random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER seen_work_asked_insert AFTER INSERT ON seen_work WHEN EXISTS (SELECT 1 FROM consultations WHERE task = new.task) OR EXISTS (SELECT 1 FROM stage_events WHERE task = new.task) BEGIN INSERT INTO stamps VALUES ('asked', random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER frozen_bundles_asked_insert AFTER INSERT ON frozen_bundles WHEN EXISTS (SELECT 1 FROM consultations WHERE task = new.task) OR EXISTS (SELECT 1 FROM stage_events WHERE task = new.task) BEGIN INSERT INTO stamps VALUES ('asked', random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER frozen_bundles_asked_update AFTER UPDATE ON frozen_bundles WHEN EXISTS (SELECT 1 FROM consultations WHERE task = new.task) OR EXISTS (SELECT 1 FROM stage_events WHERE task = new.task) BEGIN INSERT INTO stamps VALUES ('asked', random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER frozen_bundles_asked_delete AFTER DELETE ON frozen_bundles WHEN EXISTS (SELECT 1 FROM consultations WHERE task = old.task) OR EXISTS (SELECT 1 FROM stage_events WHERE task = old.task) BEGIN INSERT INTO stamps VALUES ('asked', random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER claims_stamp_insert AFTER INSERT ON claims BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER claims_stamp_update AFTER UPDATE ON claims BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER claims_stamp_delete AFTER DELETE ON claims BEGIN INSERT INTO stamps VALUES ('task ' || old.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
