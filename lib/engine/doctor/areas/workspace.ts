import path from 'node:path';
import { type Area, workspaceOf } from '@/lib/engine/doctor/area';
import { isInside } from '@/lib/system/files';

export const workspace: Area = {
  id: 'workspace',
  title: 'Workspace',
  check(exam) {
    const { root, descriptor } = workspaceOf(exam);
    const file = isInside(root, descriptor.file) ? path.relative(root, descriptor.file) : descriptor.file;
    return `${root}, described by ${file}`;
  },
};
