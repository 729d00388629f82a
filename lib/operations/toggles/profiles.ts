import * as z from 'zod';
import { ASK, DEFAULT_PROFILE } from '@/lib/engine/packs/toggles';
import { settingSchema } from '@/lib/engine/toggles/resolve';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { viewpointOf, viewpointSchema } from './viewpoint';

export const listProfiles = defineOperation({
  name: 'toggles.profiles',
  summary: 'The profiles with their values, and which one is active',
  roles: MAY.read,
  runs: 'checkout',
  input: viewpointSchema.omit({ profile: true }),
  output: z.object({
    active: z.string(),
    /** Where the active one was chosen. */
    setting: settingSchema.nullable(),
    profiles: z.array(
      z.object({
        name: z.string(),
        title: z.string(),
        summary: z.string().nullable(),
        values: z.record(z.string(), z.string()),
      }),
    ),
  }),
  api: {
    route: 'GET /profiles',
    about: 'As `deck toggle profile`. To apply one, set the toggle `profile`.',
    query: ['task'],
  },
  run(context, input) {
    const { toggles } = viewpointOf(context.knowledge, input);
    // An unknown name is only a warning here, since this list is how one finds the right name.
    const setting = toggles.find('profile', null);
    context.knowledge.warnings.push(...[(setting && toggles.problemWith('profile', setting)) ?? []].flat());
    const active = setting && setting.value !== ASK ? setting.value : DEFAULT_PROFILE;
    return { active, setting, profiles: [...toggles.catalog.profiles.values()] };
  },
});
