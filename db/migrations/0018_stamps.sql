CREATE TABLE `ran_tasks` (
	`task` text PRIMARY KEY NOT NULL,
	`last_run` integer NOT NULL,
	`frozen` text
);
--> statement-breakpoint
CREATE INDEX `ran_tasks_last` ON `ran_tasks` (`last_run`);--> statement-breakpoint
CREATE INDEX `ran_tasks_frozen` ON `ran_tasks` (`frozen`,`last_run`,`task`);--> statement-breakpoint
CREATE TABLE `stamps` (
	`subject` text PRIMARY KEY NOT NULL,
	`stamp` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `audit_call` ON `audit` (`call`);--> statement-breakpoint
CREATE INDEX `audit_facets` ON `audit` (`operation`,`actor`,`on_behalf_of`);

CREATE INDEX runs_levels ON runs (json_extract(start, '$.level', '$.repo_levels'), task, id);
CREATE INDEX audit_forced ON audit (call) WHERE json_type(detail, '$.forced') = 'true';

INSERT INTO ran_tasks SELECT task, max(seq), (SELECT cause FROM frozen_bundles WHERE task = runs.task AND active) FROM runs WHERE id NOT GLOB 'imported-*' GROUP BY task;
CREATE TRIGGER runs_list AFTER INSERT ON runs WHEN new.id NOT GLOB 'imported-*' BEGIN INSERT INTO ran_tasks VALUES (new.task, new.seq, (SELECT cause FROM frozen_bundles WHERE task = new.task AND active)) ON CONFLICT DO UPDATE SET last_run = new.seq; END;
CREATE TRIGGER frozen_bundles_list_insert AFTER INSERT ON frozen_bundles BEGIN UPDATE ran_tasks SET frozen = iif(new.active, new.cause, NULL) WHERE task = new.task; END;
CREATE TRIGGER frozen_bundles_list_update AFTER UPDATE ON frozen_bundles BEGIN UPDATE ran_tasks SET frozen = iif(new.active, new.cause, NULL) WHERE task = new.task; END;
CREATE TRIGGER frozen_bundles_list_delete AFTER DELETE ON frozen_bundles BEGIN UPDATE ran_tasks SET frozen = NULL WHERE task = old.task; END;

-- A verdict is kept only when each of its runs has ended, and a run takes no row after its end.
CREATE TRIGGER runs_stamp AFTER INSERT ON runs BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER reports_stamp_insert AFTER INSERT ON reports BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()), ('repo ' || new.repo, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER reports_stamp_update AFTER UPDATE ON reports BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()), ('repo ' || new.repo, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER reports_stamp_delete AFTER DELETE ON reports BEGIN INSERT INTO stamps VALUES ('task ' || old.task, random()), ('repo ' || old.repo, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER waivers_stamp_insert AFTER INSERT ON waivers BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER waivers_stamp_update AFTER UPDATE ON waivers BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER waivers_stamp_delete AFTER DELETE ON waivers BEGIN INSERT INTO stamps VALUES ('task ' || old.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER frozen_bundles_stamp_insert AFTER INSERT ON frozen_bundles BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER frozen_bundles_stamp_update AFTER UPDATE ON frozen_bundles BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER frozen_bundles_stamp_delete AFTER DELETE ON frozen_bundles BEGIN INSERT INTO stamps VALUES ('task ' || old.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER mount_reports_stamp_insert AFTER INSERT ON mount_reports BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER mount_reports_stamp_update AFTER UPDATE ON mount_reports BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER mount_reports_stamp_delete AFTER DELETE ON mount_reports BEGIN INSERT INTO stamps VALUES ('task ' || old.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER pull_lookups_stamp_insert AFTER INSERT ON pull_lookups BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER pull_lookups_stamp_update AFTER UPDATE ON pull_lookups BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER pull_lookups_stamp_delete AFTER DELETE ON pull_lookups BEGIN INSERT INTO stamps VALUES ('task ' || old.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER stage_events_stamp_insert AFTER INSERT ON stage_events BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER stage_events_stamp_update AFTER UPDATE ON stage_events BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER stage_events_stamp_delete AFTER DELETE ON stage_events BEGIN INSERT INTO stamps VALUES ('task ' || old.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER unchanged_repos_stamp_insert AFTER INSERT ON unchanged_repos BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER unchanged_repos_stamp_update AFTER UPDATE ON unchanged_repos BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER unchanged_repos_stamp_delete AFTER DELETE ON unchanged_repos BEGIN INSERT INTO stamps VALUES ('task ' || old.task, random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER acceptances_stamp_insert AFTER INSERT ON acceptances BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()), ('notes', random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER acceptances_stamp_update AFTER UPDATE ON acceptances BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()), ('notes', random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER acceptances_stamp_delete AFTER DELETE ON acceptances BEGIN INSERT INTO stamps VALUES ('task ' || old.task, random()), ('notes', random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER task_repos_stamp_insert AFTER INSERT ON task_repos BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()), ('notes', random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER task_repos_stamp_update AFTER UPDATE ON task_repos BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()), ('notes', random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER task_repos_stamp_delete AFTER DELETE ON task_repos BEGIN INSERT INTO stamps VALUES ('task ' || old.task, random()), ('notes', random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER task_waits_stamp_insert AFTER INSERT ON task_waits BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()), ('notes', random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER task_waits_stamp_update AFTER UPDATE ON task_waits BEGIN INSERT INTO stamps VALUES ('task ' || new.task, random()), ('notes', random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER task_waits_stamp_delete AFTER DELETE ON task_waits BEGIN INSERT INTO stamps VALUES ('task ' || old.task, random()), ('notes', random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER consultations_stamp_insert AFTER INSERT ON consultations BEGIN INSERT INTO stamps VALUES ('consultations', random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER consultations_stamp_update AFTER UPDATE ON consultations BEGIN INSERT INTO stamps VALUES ('consultations', random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER consultations_stamp_delete AFTER DELETE ON consultations BEGIN INSERT INTO stamps VALUES ('consultations', random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;

-- What arrives late can change any task: a sample before the end of its series, or a snapshot after a result made on it.
CREATE TRIGGER samples_stamp AFTER INSERT ON samples WHEN EXISTS (SELECT 1 FROM samples WHERE series_key = new.series_key AND repo IS new.repo AND at > new.at) BEGIN INSERT INTO stamps VALUES ('late', random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER results_stamp AFTER INSERT ON results WHEN NOT EXISTS (SELECT 1 FROM snapshots WHERE id = new.result ->> 'snapshot') BEGIN INSERT INTO stamps VALUES ('snapshot ' || ifnull(new.result ->> 'snapshot', ''), random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
CREATE TRIGGER snapshots_stamp AFTER INSERT ON snapshots WHEN EXISTS (SELECT 1 FROM stamps WHERE subject = 'snapshot ' || new.id) BEGIN INSERT INTO stamps VALUES ('late', random()) ON CONFLICT DO UPDATE SET stamp = excluded.stamp; END;
