import { cookies } from 'next/headers';
import * as z from 'zod';

export const THEME_COOKIE = 'deck-theme';
export const themeSchema = z.enum(['system', 'light', 'dark']).catch('system');
export type Theme = z.infer<typeof themeSchema>;

/** The choice is a cookie, so the first paint is already right and no script is needed. */
export async function readTheme(): Promise<Theme> {
  return themeSchema.parse((await cookies()).get(THEME_COOKIE)?.value);
}
