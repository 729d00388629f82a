CREATE TABLE `shares` (
	`id` text PRIMARY KEY NOT NULL,
	`task` text NOT NULL,
	`note` text,
	`hash` text NOT NULL,
	`owner_id` text NOT NULL,
	`created_at` text NOT NULL,
	`expires_at` text NOT NULL,
	`revoked_at` text,
	FOREIGN KEY (`owner_id`) REFERENCES `users`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `shares_hash_unique` ON `shares` (`hash`);--> statement-breakpoint
ALTER TABLE `sign_in_links` ADD `kind` text DEFAULT 'sign_in' NOT NULL;--> statement-breakpoint
ALTER TABLE `tokens` ADD `used_at` text;--> statement-breakpoint
ALTER TABLE `users` ADD `logins` text DEFAULT '{}' NOT NULL;--> statement-breakpoint
ALTER TABLE `users` ADD `signed_in_at` text;--> statement-breakpoint
ALTER TABLE `users` ADD `removed_at` text;--> statement-breakpoint
ALTER TABLE `audit` ADD `token` text;