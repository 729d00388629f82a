/** Text that a browser never takes for a page. With a file name it is saved and not shown. */
export function plainText(body: string | ReadableStream, saveAs?: string): Response {
  const headers = new Headers({
    'content-type': 'text/plain; charset=utf-8',
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-store',
  });
  if (saveAs) headers.set('content-disposition', `attachment; filename*=UTF-8''${encodeURIComponent(saveAs)}`);
  return new Response(body, { headers });
}

/** With a byte-order mark, without which Excel does not read it as UTF-8. */
export function csvFile(csv: string, saveAs: string): Response {
  const response = plainText(`\ufeff${csv}`, saveAs);
  response.headers.set('content-type', 'text/csv; charset=utf-8');
  return response;
}
