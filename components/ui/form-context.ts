import { createContext } from 'react';
import type { Reply } from '@/lib/server/form-reply';

/** What a refused form held, where no script kept its fields. */
export const Typed = createContext<Reply<unknown>['typed']>(undefined);

/** Whether the buttons inside are at rest. */
export const Busy = createContext(false);

/** False in a form that only reads, whose fields all go into the address. */
export const Posts = createContext(false);

/** Of the `Field` around a control. */
export const FieldLabel = createContext<string | undefined>(undefined);
