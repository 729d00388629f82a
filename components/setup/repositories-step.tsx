import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Command } from '@/components/ui/command';
import { ErrorState, Problems } from '@/components/ui/error-state';
import { Checkbox, Field, Input, Named } from '@/components/ui/fields';
import { ActionForm, Submit } from '@/components/ui/form';
import { Notice } from '@/components/ui/notice';
import { Row, Rows, Section } from '@/components/ui/section';
import { Code } from '@/components/ui/text';
import type { OutputOf } from '@/lib/operations/operation';
import { reposToChoose } from '@/lib/operations/setup/guided';
import { load } from '@/lib/server/page';
import { groupBy, listOf } from '@/lib/system/words';
import { saveRepositories } from './actions';
import { VERBATIM_FIELD } from './steps';
import { TickGroup } from './tick-group';

const LAYOUTS = {
  repo: 'a repo manifest',
  submodules: 'submodules',
  npm: 'npm workspaces',
  checkouts: 'git checkouts',
  packages: 'package manifests',
};

export async function RepositoriesStep({ joined }: { joined: boolean }): Promise<ReactNode> {
  const loaded = await load(reposToChoose, {});
  if (!loaded.ok) return <ErrorState error={loaded.error} />;
  const { layouts, repos, collection, has_collection, root, warnings } = loaded.value;
  if (repos.length === 0) {
    return (
      <Section title="No repository was found">
        <p>
          Clone them into <Code>{root}</Code>, and load this page again.
        </p>
        <Command>git clone URL</Command>
      </Section>
    );
  }
  const [alone, inMonorepos] = [repos.filter((each) => !each.monorepo), repos.filter((each) => each.monorepo)];
  const from = layouts.length > 0 ? `deck found ${listOf(layouts.map((layout) => LAYOUTS[layout]))}. ` : '';
  return (
    <Section
      title="Which repositories belong together?"
      description={`${from}${has_collection ? 'One that loses its tick takes its edges along.' : 'It changes none of their files.'}`}
    >
      {joined && (
        <Notice tone="accent" title="You have joined a collection that describes these repositories already">
          The ticks now show its list, which is your team's. Leave them as they are to go on with its edges and gates.
        </Notice>
      )}
      <Problems problems={warnings} />
      <ActionForm
        key={JSON.stringify([collection, repos])}
        action={saveRepositories}
        label="Repositories and collection"
        className="flex flex-col gap-4"
      >
        <Named name="repos" label="Repositories" />
        {alone.length > 0 && <Candidates repos={alone} />}
        {[...groupBy(inMonorepos, ({ monorepo }) => monorepo)].map(([monorepo, same]) => {
          const [packages, whole] = [same.filter((each) => !each.whole), same.filter((each) => each.whole)];
          return (
            <div key={monorepo} className="flex flex-col gap-2">
              <TickGroup title={`The packages of ${monorepo}`} count={packages.length}>
                <Candidates repos={packages} />
              </TickGroup>
              <Candidates repos={whole} />
            </div>
          );
        })}
        <Field
          label="Folder of the collection"
          hint={
            has_collection
              ? 'Name another folder to start again there, or to join the collection in it. This one stays as it is.'
              : 'It holds all that your team writes down. A new folder becomes a git repository of its own. If your team has a collection already, clone it and name that folder.'
          }
        >
          <Input name="collection" defaultValue={collection} required {...VERBATIM_FIELD} />
        </Field>
        <Submit variant="primary" className="w-fit">
          Save and go on
        </Submit>
      </ActionForm>
    </Section>
  );
}

function Candidates({ repos }: Pick<OutputOf<typeof reposToChoose>, 'repos'>): ReactNode {
  return (
    <Rows>
      {repos.map(({ name, path, ticked, present, whole }) => (
        <Row key={name}>
          <Checkbox
            name="repos"
            value={name}
            defaultChecked={ticked}
            label={<span className="wrap-anywhere font-medium">{name}</span>}
          />
          {!present && <Badge tone="warn">Not cloned here</Badge>}
          {whole || path === '.' ? (
            <span className="ml-auto text-muted text-xs">The whole checkout</span>
          ) : (
            <span className="wrap-anywhere ml-auto font-mono text-muted text-xs">{path}</span>
          )}
        </Row>
      ))}
    </Rows>
  );
}
