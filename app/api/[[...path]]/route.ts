import { answerApi } from '@/lib/server/api/routes';
import { methodNotAllowed, withProblems } from '@/lib/server/problem';

function answer(request: Request, { params }: RouteContext<'/api/[[...path]]'>): Promise<Response> {
  return withProblems(async () => {
    const { path = [] } = await params;
    if (path.join('/') !== 'mcp') return answerApi(request, ['api', ...path]);
    if (request.method !== 'POST') return methodNotAllowed(request, ['POST']);
    return (await import('@/lib/mcp/http')).answerMcp(request);
  });
}

export { answer as GET, answer as POST, answer as PUT, answer as PATCH, answer as DELETE, answer as OPTIONS };
