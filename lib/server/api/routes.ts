import { MAY } from '@/lib/operations/roles';
import { type Handler, METHODS, type Method, type Spec } from './spec';

export const API_ROOT = '/api/v1';

export interface Route extends Spec {
  method: Method;
  /** Under `API_ROOT`, as in `/tasks/{id}/claim`. */
  path: string;
}

// The bundler fills this in from the file tree, so there is no second list to keep.
const FILES = import.meta.glob<Record<Method, Handler>>('/app/api/v1/**/route.ts');

export const UNDESCRIBED: Spec = { summary: 'Not described yet', roles: MAY.read, output: '*/*' };

/** Every method that a route of the API takes, in the order of their paths. */
export async function allRoutes(): Promise<Route[]> {
  const files = await Promise.all(
    Object.entries(FILES).map(async ([file, load]) => {
      const path = file.slice(`/app${API_ROOT}`.length, -'/route.ts'.length).replace(/\[(\w+)\]/g, '{$1}');
      const handlers = await load();
      return METHODS.flatMap((method) => {
        const { spec = UNDESCRIBED } = handlers[method];
        return spec ? [{ ...spec, method, path }] : [];
      });
    }),
  );
  const order = ({ path }: Route): string => path.replaceAll('/', ' ');
  return files.flat().sort((a, b) => (order(a) < order(b) ? -1 : Number(order(a) > order(b))));
}
