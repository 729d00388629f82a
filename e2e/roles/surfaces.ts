// Who may open each page, call each server action, and use each route that names no operation.

export const ROUTE_POWERS = {
  'GET /events': 'read',
  'GET /health': 'anyone',
  'GET /openapi.json': 'anyone',
};

/** A page that only hides its form is `read`: its action is what guards. */
export const PAGE_POWERS = {
  '/': 'read',
  '/activity': 'read',
  '/board': 'read',
  '/board/new': 'read',
  '/bundles': 'read',
  '/bundles/[task]': 'read',
  '/bundles/[task]/revisions/[number]': 'read',
  '/cost': 'read',
  '/doctor': 'read',
  '/graph': 'read',
  '/icon.svg': 'anyone',
  '/login': 'read',
  '/metrics': 'read',
  '/metrics/[key]': 'read',
  '/packs': 'read',
  '/packs/[id]': 'read',
  '/questions': 'read',
  '/questions/[id]': 'read',
  '/questions/[id]/fold': 'read',
  '/questions/summary/[task]': 'read',
  '/questions/summary/[task]/[file]': 'read',
  '/reference': 'read',
  '/reference/[id]': 'read',
  '/repos/[name]': 'read',
  '/runs': 'read',
  '/runs/[id]': 'read',
  '/settings': 'read',
  '/settings/collection': 'read',
  '/settings/people': 'person',
  '/settings/tokens': 'read',
  '/sign-in/callback/oidc': 'anyone',
  '/sign-in/sso': 'anyone',
  '/settings/notifications': 'admin',
  '/settings/shares': 'judge',
  '/share': 'anyone',
  '/sign-in': 'anyone',
  '/tasks/[id]': 'read',
  '/toggles': 'read',
  '/toggles/[id]': 'read',
};

const choice = { view: {}, seen: {}, round: 0 };

/**
 * A power, or a list of [power, form, previous state]: one for each operation that the action can reach. A form must
 * get as far as that operation, and should be one that it refuses, so that nothing changes.
 */
export const ACTION_POWERS = {
  'app/sign-in/actions.ts#signIn': 'anyone',
  'app/sign-in/actions.ts#setPassword': 'anyone',
  'app/sign-in/actions.ts#signInWithPassword': 'anyone',
  'components/collection/actions.ts#moveClone': [
    ['send', { move: 'fetch' }],
    ['lead', { move: 'set-aside' }],
  ],
  'components/settings/actions.ts#invite': 'admin',
  'components/settings/actions.ts#makeToken': 'person',
  'components/settings/actions.ts#managePerson': ['save', 'link', 'remove'].map((move) => ['admin', { move }]),
  'components/settings/actions.ts#revoke': 'person',
  'components/settings/actions.ts#saveLogins': 'person',
  'components/settings/actions.ts#savePassword': 'person',
  'app/sign-in/actions.ts#signOut': 'anyone',
  'components/board/move-actions.ts#move': [
    ['work', { claim: '' }],
    ['work', { release: '' }],
    ['work', { done: '' }],
    ['lead', { done: 'none', force: 'on', why: 'Because' }],
  ],
  'components/board/new-actions.ts#addTask': 'work',
  'components/bundles/no-change-actions.ts#markNoChange': 'judge',
  'components/bundles/pull-actions.ts#lookUpPulls': [['read', { task: '' }]],
  'components/bundles/waiver-actions.ts#waiveBlocker': 'lead',
  'components/bundles/waiver-actions.ts#withdraw': 'lead',
  'components/login/actions.ts#approve': 'person',
  'components/notifications/actions.ts#add': 'admin',
  'components/notifications/actions.ts#manage': ['test', 'pause', 'remove'].map((move) => ['admin', { move }]),
  'components/notifications/actions.ts#retry': 'admin',
  'components/questions/answer-actions.ts#sendAnswers': [
    ['judge', { id: 'none', 'text:none': 'Yes' }],
    ['judge', { id: 'none', 'text:none': 'No', 'veto:none': 'on' }],
    ['judge', { id: 'none', 'choice:none': 'delegate' }],
  ],
  'components/questions/fold-actions.ts#fold': [
    ['lead', {}],
    ['admin', { id: 'none', into: 'none', as: 'gate', command: 'true' }],
  ],
  'components/questions/stage-actions.ts#judge': 'judge',
  'components/questions/stage-actions.ts#switchRoute': 'work',
  'components/questions/triage-actions.ts#classify': 'work',
  'components/questions/triage-actions.ts#defer': 'work',
  'components/repos/edge-actions.ts#changeEdge': ['add', 'remove'].map((action) => ['lead', { action }]),
  'components/shares/actions.ts#endShare': 'judge',
  'components/shares/actions.ts#shareBundle': 'judge',
  'components/shell/choose-theme.ts#chooseTheme': [['anyone', { theme: 'dark' }]],
  'components/tasks/criteria-actions.ts#tick': 'judge',
  'components/toggles/actions.ts#submitAnswers': [
    ['work', { at: 'task', task: 'T-1', 'pick.none': '=x' }, choice],
    ['lead', { at: 'workspace', 'pick.none': '=x' }, choice],
  ],
  'components/toggles/actions.ts#submitChoice': [
    ['work', { at: 'task', task: 'T-1', 'pick.none': '=x' }, choice],
    ['lead', { at: 'workspace', 'pick.none': '=x' }, choice],
  ],
};
