import type { ReactNode } from 'react';
import { TextLink } from '@/components/ui/link';
import type { About } from '@/lib/engine/activity/wording';
import { hrefs } from '@/lib/text/hrefs';

const LINKS: Record<About['kind'], { label: string; href(id: string): string }> = {
  run: { label: 'Run', href: (id) => hrefs.run(id) },
  task: { label: 'Task', href: (id) => hrefs.task(id) },
  bundle: { label: 'Bundle', href: (id) => hrefs.bundle(id) },
  repo: { label: 'Repository', href: (id) => hrefs.repo(id, {}, 'edges') },
  question: { label: 'Question', href: (id) => hrefs.question(id) },
  toggle: { label: 'Toggle', href: (id) => hrefs.toggle(id) },
  scope: { label: 'Scope', href: (scope) => hrefs.graph({ scope }) },
  advice: { label: 'Advice', href: (id) => hrefs.advice(id) },
  proposal: { label: 'Proposal', href: (id) => hrefs.proposal(id) },
  packs: { label: 'Packs', href: () => hrefs.packs() },
  graph: { label: 'Graph', href: () => hrefs.graph() },
};

export function AboutLink({ about }: { about: About | null }): ReactNode {
  return about && <TextLink href={LINKS[about.kind].href(about.id)}>{LINKS[about.kind].label}</TextLink>;
}

export function Reason({ children }: { children: string }): ReactNode {
  return <p className="whitespace-pre-line border-line-strong border-l-2 pl-2.5 text-muted">{children}</p>;
}
