import type { ReactNode } from 'react';
import { ButtonLink, CancelLink } from '@/components/ui/button';
import { ErrorState } from '@/components/ui/error-state';
import { Checkbox, Field, HiddenFields, Input, Named, Textarea } from '@/components/ui/fields';
import { ActionForm, Submit } from '@/components/ui/form';
import { TextLink } from '@/components/ui/link';
import { More, Row, Rows, Section } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import { Code } from '@/components/ui/text';
import type { OutputOf } from '@/lib/operations/operation';
import { gatesToChoose } from '@/lib/operations/setup/guided';
import { load } from '@/lib/server/page';
import { listOf } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { saveGate } from './actions';
import { FoundGates, Unread } from './found';
import { StepFooter, VERBATIM_FIELD } from './steps';

type Gate = OutputOf<typeof gatesToChoose>['gates'][number];

interface Props {
  /** The gate to change. */
  id: string | undefined;
  /** The suggested command to start from. */
  command: string | undefined;
  adding: boolean;
}

export async function GateStep({ id, command, adding }: Props): Promise<ReactNode> {
  const loaded = await load(gatesToChoose, {});
  if (!loaded.ok) return <ErrorState error={loaded.error} />;
  const { repos, gates, found, hints } = loaded.value;
  const edited = gates.find((gate) => gate.editable && gate.id === id);
  const isAdding = !edited && (adding || gates.length + found.gates.length === 0);
  const isFirst = isAdding && gates.length === 0 && !adding;
  const hasFound = found.gates.length + found.packs.length + found.choices.length > 0;
  const isOpen = edited || isAdding || found.gates.some(({ taken }) => taken);
  // Only a command that was found here: a link must not be able to fill in another.
  const hint = hints.find((each) => each.command === command) ?? hints[0];
  const others = hints.filter((each) => each !== hint);
  return (
    <>
      <Section title="How do you check a change?" description="A gate is a command that your team runs already.">
        <Unread found={found} />
        {gates.length > 0 && <GateList gates={gates} all={repos.length} />}
        {isFirst && <GateForm key={hint?.command} repos={repos} start={hint} />}
      </Section>
      {hasFound && !edited && !adding && <FoundGates found={found} />}
      {!edited && !isAdding && (
        <ButtonLink href={hrefs.setup({ step: 'gate', add: 'yes' })} className="w-fit">
          {gates.length > 0 ? 'Add another gate' : 'Add a gate by hand'}
        </ButtonLink>
      )}
      {!isFirst && (edited || isAdding) && (
        <Section title={edited ? `Change the gate ${edited.id}` : 'A new gate'}>
          <GateForm key={edited?.id ?? hint?.command} repos={repos} start={edited ?? hint} cancel />
        </Section>
      )}
      {(edited || isAdding) && (edited ? hints : others).length > 0 && (
        <p className="flex flex-wrap gap-x-3 text-muted">
          Found in the repositories:
          {(edited ? hints : others).map((each) =>
            edited ? (
              <Code key={each.command}>{each.command}</Code>
            ) : (
              <TextLink key={each.command} href={hrefs.setup({ step: 'gate', add: 'yes', command: each.command })}>
                {each.command}
              </TextLink>
            ),
          )}
        </p>
      )}
      <StepFooter back={repos.length > 1 ? 'edges' : 'found'}>
        {gates.length > 0 && (
          <ButtonLink href={hrefs.setup({ step: 'run' })} variant={isOpen ? 'secondary' : 'primary'}>
            Go on to the run
          </ButtonLink>
        )}
      </StepFooter>
    </>
  );
}

function GateList({ gates, all }: { gates: Gate[]; all: number }): ReactNode {
  return (
    <ActionForm action="gates.remove" label="Gates" refusal="floating">
      <Rows>
        {gates.map(({ id, command, repos, source, editable }) => (
          <Row key={`${id} ${source.file}`}>
            <span className="wrap-anywhere font-medium">{id}</span>
            <Code>{command.replace(/\n.*/s, ' …')}</Code>
            <span className="text-muted">
              {repos.length < all ? `in ${listOf(repos) || 'no repository'}` : all > 1 && 'in every repository'}
            </span>
            <span className="-my-1 ml-auto flex gap-1">
              {editable ? (
                <>
                  <ButtonLink
                    href={hrefs.setup({ step: 'gate', gate: id })}
                    aria-label={`Change the gate ${id}`}
                    size="small"
                  >
                    Change
                  </ButtonLink>
                  <Submit name="id" value={id} aria-label={`Remove the gate ${id}`} variant="ghost" size="small">
                    Remove
                  </Submit>
                </>
              ) : (
                <SourceRef source={source} />
              )}
            </span>
          </Row>
        ))}
      </Rows>
    </ActionForm>
  );
}

interface GateFormProps {
  repos: string[];
  start: Partial<Gate> | undefined;
  cancel?: boolean;
}

function GateForm({ repos, start = {}, cancel = false }: GateFormProps): ReactNode {
  const { id, command = '', outputs = [], repos: ticked = repos } = start;
  const label = id ? 'Save the gate' : 'Add the gate';
  // An input would drop the line breaks of a script.
  const Control = command.includes('\n') ? Textarea : Input;
  const outputsField = (
    <Field
      label="Outputs"
      hint="Untracked files that it may write, one glob on each line. Files that git ignores need none."
    >
      <Textarea
        name="outputs"
        defaultValue={outputs.join('\n')}
        placeholder="coverage/**"
        rows={2}
        {...VERBATIM_FIELD}
      />
    </Field>
  );
  return (
    <ActionForm action={saveGate} label={label} className="flex flex-col gap-4">
      <HiddenFields values={{ id, repos: repos.length === 1 ? repos : [] }} />
      <Field
        label="Command"
        hint="It runs with bash in each repository that a change reaches, and passes when it exits with 0."
      >
        <Control name="command" defaultValue={command} placeholder="make test" required {...VERBATIM_FIELD} />
      </Field>
      {repos.length > 1 && (
        <fieldset className="flex flex-wrap gap-x-5 gap-y-2">
          <legend className="mb-2 font-medium">Repositories</legend>
          <Named name="repos" label="Repositories" />
          {repos.map((name) => (
            <Checkbox key={name} name="repos" value={name} defaultChecked={ticked.includes(name)} label={name} />
          ))}
        </fieldset>
      )}
      {outputs.length > 0 ? outputsField : <More label="It writes files">{outputsField}</More>}
      <div className="flex gap-2">
        <Submit variant="primary">{label}</Submit>
        {cancel && <CancelLink href={hrefs.setup({ step: 'gate' })} />}
      </div>
    </ActionForm>
  );
}
