import { bodyOf, parametersOf } from './openapi';
import { API_ROOT, type Route } from './route';

/** The shortest call of a route, with a capital word for each thing that it requires. */
export function curlOf(route: Route, address: string): string {
  const query = parametersOf(route)
    .filter((parameter) => parameter.in === 'query' && parameter.required)
    .map(({ name }) => `${name}=${name.toUpperCase()}`);
  const path = route.path.replace(/\{(\w+)\}/g, (_, name: string) => name.toUpperCase());
  const body = bodyOf(route);
  const required = body?.required ?? [];
  const isText = (name: string): boolean => {
    const field = body?.properties?.[name];
    return typeof field === 'object' && field.type === 'string';
  };
  const sample = JSON.stringify(Object.fromEntries(required.map((name) => [name, name.toUpperCase()])));
  return [
    `curl -sSL --max-redirs 0 --fail-with-body${route.method === 'GET' ? '' : ` -X ${route.method}`} '${address}${API_ROOT}${path}${query.length > 0 ? `?${query.join('&')}` : ''}'`,
    ...(route.roles === 'anyone' ? [] : ['-H "Authorization: Bearer $DECK_TOKEN"']),
    ...(body ? [`--json ${required.every(isText) ? `'${sample}'` : '@body.json'}`] : []),
  ].join(' \\\n  ');
}
