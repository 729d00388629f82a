import { Monitor, Moon, Sun } from 'lucide-react';
import type { ReactNode } from 'react';
import { ActionForm, Submit } from '@/components/ui/form';
import { chooseTheme } from './choose-theme';
import { readTheme } from './theme';

const CHOICES = [
  { theme: 'system', label: 'System theme', Icon: Monitor },
  { theme: 'light', label: 'Light theme', Icon: Sun },
  { theme: 'dark', label: 'Dark theme', Icon: Moon },
] as const;

export async function ThemeSwitch(): Promise<ReactNode> {
  const current = await readTheme();
  return (
    <ActionForm
      action={chooseTheme}
      label="Appearance"
      refusal="floating"
      className="flex rounded-md border bg-subtle p-px"
    >
      {CHOICES.map(({ theme, label, Icon }) => (
        <Submit
          key={theme}
          bare
          name="theme"
          value={theme}
          title={label}
          aria-label={label}
          aria-pressed={theme === current}
          className="grid size-8 place-items-center rounded-[5px] text-faint hover:text-ink aria-pressed:bg-surface aria-pressed:text-ink aria-pressed:shadow-xs lg:size-6"
        >
          <Icon size={13} aria-hidden />
        </Submit>
      ))}
    </ActionForm>
  );
}
