import type { Area } from '@/lib/engine/doctor/area';
import { accounts } from './accounts';
import { advisors } from './advisors';
import { board } from './board';
import { collection } from './collection';
import { consultations } from './consultations';
import { cost } from './cost';
import { files } from './files';
import { gates } from './gates';
import { graph } from './graph';
import { hosting } from './hosting';
import { instructions } from './instructions';
import { login } from './login';
import { metrics } from './metrics';
import { mounts } from './mounts';
import { notifications } from './notifications';
import { packs } from './packs';
import { policy } from './policy';
import { pulls } from './pulls';
import { records } from './records';
import { repositories } from './repositories';
import { schemas } from './schemas';
import { scopes } from './scopes';
import { targets } from './targets';
import { toggles } from './toggles';
import { tools } from './tools';
import { vendored } from './vendored';
import { workspace } from './workspace';

/** One line for each area. Put it after those whose files it reads, so that a broken file is reported where it belongs. */
export const AREAS: readonly Area[] = [
  workspace,
  packs,
  tools,
  files,
  instructions,
  repositories,
  graph,
  scopes,
  board,
  consultations,
  pulls,
  toggles,
  targets,
  mounts,
  gates,
  policy,
  metrics,
  cost,
  advisors,
  vendored,
  schemas,
  records,
  hosting,
  collection,
  accounts,
  notifications,
  login,
];
