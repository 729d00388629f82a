import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Code } from '@/components/ui/text';
import type { Route } from '@/lib/server/api/route';

export function MethodMark({ method }: Pick<Route, 'method'>): ReactNode {
  return <Badge tone={method === 'GET' ? 'neutral' : method === 'DELETE' ? 'bad' : 'accent'}>{method}</Badge>;
}

/** A description of the OpenAPI document, whose only markup is backticks. */
export function Described({ text }: { text: string }): ReactNode {
  return text.split('`').map((part, index) => (index % 2 === 1 ? <Code key={index}>{part}</Code> : part));
}
