CREATE TABLE `latest_results` (
	`check_key` text NOT NULL,
	`definition` text NOT NULL,
	`snapshot` text NOT NULL,
	`kind` text NOT NULL,
	`seq` integer NOT NULL,
	`run` text NOT NULL,
	PRIMARY KEY(`check_key`, `definition`, `snapshot`, `kind`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `snapshot_contents` (
	`name` text NOT NULL,
	`content` text NOT NULL,
	`snapshot` text NOT NULL,
	PRIMARY KEY(`name`, `content`, `snapshot`)
) WITHOUT ROWID;
--> statement-breakpoint

-- Two results of one kind on the same content count alike, so the later one can stand for both.
CREATE VIEW result_kinds AS
SELECT check_key, result ->> 'definition' AS definition, result ->> 'snapshot' AS snapshot,
	json_array(
		result ->> 'status', runs.origin, repo, run GLOB 'base-*', result ->> 'uses_task', result ->> 'scripts',
		json_type(result, '$.stage'), result ->> '$.stage.as_pinned.passed',
		(SELECT group_concat(concat_ws(' ', value ->> 'consumer', value ->> 'ecosystem', value ->> 'name', value ->> 'unit')) FROM json_each(result, '$.stage.links')),
		CASE WHEN repo IS NULL THEN runs.start ->> 'covered_repos' END,
		-- A pass may rest on what the gates before it have built.
		CASE WHEN result ->> 'status' = 'passed' THEN (SELECT group_concat(earlier.check_key) FROM results AS earlier INDEXED BY results_repo WHERE earlier.repo IS results.repo AND earlier.run = results.run AND earlier.seq < results.seq) END
	) AS kind,
	results.seq, run
FROM results JOIN runs ON runs.id = run
WHERE run NOT GLOB 'imported-*' AND definition IS NOT NULL AND snapshot IS NOT NULL
	AND (result ->> 'status' = 'failed' OR (result ->> 'status' = 'passed' AND json_array_length(result, '$.changed') = 0));

INSERT OR REPLACE INTO latest_results SELECT * FROM result_kinds ORDER BY seq;
CREATE TRIGGER results_index AFTER INSERT ON results BEGIN INSERT INTO latest_results SELECT * FROM result_kinds WHERE seq = new.seq ON CONFLICT DO UPDATE SET seq = excluded.seq, run = excluded.run; END;

INSERT INTO snapshot_contents SELECT entry.key, entry.value, snapshots.id FROM snapshots, json_each(units) AS entry;
CREATE TRIGGER snapshots_index AFTER INSERT ON snapshots BEGIN INSERT INTO snapshot_contents SELECT key, value, new.id FROM json_each(new.units); END;
