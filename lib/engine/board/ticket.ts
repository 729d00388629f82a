/** Somebody on a tracker. */
export interface Account {
  /** What the tracker assigns by: a login, an account id. */
  id: string;
  /** What it shows. */
  name: string;
}

/** An item on a tracker, in the words that all trackers share. */
export interface Ticket {
  /** As people write it: `#31`, `OPS-7`, `4211`. */
  id: string;
  title: string;
  /** As Markdown, so that headings and checklists read alike on every tracker. */
  body: string;
  done: boolean;
  /** Who has claimed it. */
  holders: Account[];
  /** Who owns a Gerrit change. That is no claim. */
  author: string | null;
  labels: string[];
  /** Jira's components; for Gerrit, the last segment of the project. */
  components: string[];
  url: string | null;
  kind: 'issue' | 'pull' | 'change';
}
