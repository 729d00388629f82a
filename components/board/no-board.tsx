import { SquareKanban } from 'lucide-react';
import type { ReactNode } from 'react';
import { EmptyState } from '@/components/ui/empty-state';
import { Code } from '@/components/ui/text';

export function NoBoard({ title }: { title: string }): ReactNode {
  return (
    <EmptyState icon={SquareKanban} title={title} command="deck board template > board.yaml">
      Start a file of tasks, and add <Code>{'backlog: [{ type: tasks, file: board.yaml }]'}</Code> to the descriptor. A
      source can also be GitHub, GitLab, Jira or Gerrit.
    </EmptyState>
  );
}
