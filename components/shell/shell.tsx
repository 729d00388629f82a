import { LogOut, Monitor, Moon, Sun } from 'lucide-react';
import type { ReactNode } from 'react';
import { signOut } from '@/components/accounts/sign-in-actions';
import { ActionForm, Submit } from '@/components/ui/form';
import { Link } from '@/components/ui/link';
import { Logo } from '@/components/ui/logo';
import type { Actor } from '@/lib/operations/roles';
import { hrefs } from '@/lib/text/hrefs';
import { chooseTheme } from './choose-theme';
import { Navigation, PhoneMenu } from './navigation';
import { Palette, PaletteLink } from './palette';
import { readTheme } from './theme';

interface ShellProps {
  workspace: string;
  scope: string | null;
  actor: Actor;

  children: ReactNode;
}

export function Shell({ workspace, scope, actor, children }: ShellProps): ReactNode {
  const title = (
    <Link href={hrefs.home()} className="flex h-10 min-w-0 items-center gap-2.5 rounded-md px-1.5">
      <Logo />
      <span className="truncate font-semibold text-base tracking-tight" title={workspace}>
        {workspace}
      </span>
      {scope && (
        <span className="truncate text-faint" title={`Active scope: ${scope}`}>
          / {scope}
        </span>
      )}
    </Link>
  );
  const account = <Account actor={actor} />;
  return (
    <div className="min-h-dvh lg:pl-56 print:pl-0">
      <a
        href="#main"
        className="fixed -top-12 left-2 z-50 rounded-md bg-accent px-3 py-2 font-medium text-on-accent focus:top-2 print:hidden"
      >
        Skip to content
      </a>
      <header className="fixed inset-y-0 left-0 hidden w-56 flex-col gap-3 overflow-y-auto border-r bg-canvas p-2.5 lg:flex print:hidden">
        {title}
        <PaletteLink />
        <Navigation />
        {account}
      </header>
      <header className="sticky top-0 z-40 flex h-12 items-center justify-between gap-3 border-b bg-canvas px-2.5 lg:hidden print:hidden">
        {title}
        <PhoneMenu>
          <PaletteLink />
          <Navigation />
          {account}
        </PhoneMenu>
      </header>
      <main id="main" tabIndex={-1} className="outline-none">
        {children}
      </main>
      <Palette />
    </div>
  );
}

function Account({ actor }: { actor: Actor }): ReactNode {
  return (
    <div className="mt-auto flex items-center gap-1.5 border-t pt-2.5 pl-2">
      <p className="min-w-0 flex-1 leading-4">
        <span className="sr-only">Signed in as </span>
        <span className="block truncate font-medium" title={actor.name}>
          {actor.name}
        </span>
        <span className="text-faint text-xs">{actor.role}</span>
      </p>
      <ThemeSwitch />
      <ActionForm action={signOut} label="Session" refusal="floating">
        <Submit
          bare
          title="Sign out"
          aria-label="Sign out"
          className="grid size-9 place-items-center rounded-md text-faint hover:bg-ink/5 hover:text-ink lg:size-7"
        >
          <LogOut size={14} aria-hidden />
        </Submit>
      </ActionForm>
    </div>
  );
}

const CHOICES = [
  { theme: 'system', label: 'System theme', Icon: Monitor },
  { theme: 'light', label: 'Light theme', Icon: Sun },
  { theme: 'dark', label: 'Dark theme', Icon: Moon },
] as const;

async function ThemeSwitch(): Promise<ReactNode> {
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
