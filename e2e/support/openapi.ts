import Ajv from 'ajv/dist/2020';
import addFormats from 'ajv-formats';

/** Holds replies and bodies to the schemas of an OpenAPI document. Each check returns what does not fit. */
export function contractOf(document) {
  const ajv = addFormats(new Ajv({ strict: false }));
  const faults = ({ $ref }, value) => {
    const fits = ajv.compile({ $ref, components: { schemas: document.components.schemas } });
    return fits(value) ? [] : fits.errors;
  };
  return {
    reply(method, path, { status, headers, json }) {
      const listed = document.paths[path][method].responses[status];
      const { content } = listed.$ref ? document.components.responses[status] : listed;
      return faults(content[headers['content-type']].schema, json);
    },
    body: (method, path, value) =>
      faults(document.paths[path][method].requestBody.content['application/json'].schema, value),
  };
}
