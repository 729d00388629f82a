CREATE TABLE `approved_logins` (
	`hash` text PRIMARY KEY NOT NULL,
	`person` text NOT NULL,
	`machine` text NOT NULL,
	`role` text NOT NULL,
	`expires_at` text NOT NULL
);
