import { ApiError, isApiError, tooLarge } from '@/lib/util/api-error';
import { LIMITS } from '@/lib/util/limits';
import type { z } from 'zod';
import { requireViewer, type Viewer } from './viewer';

interface Call<Params> {
  request: Request;
  params: Params;
  viewer: Viewer;
  query: <Schema extends z.ZodType>(schema: Schema) => z.output<Schema>;
  /** Every value of a repeated parameter. */
  queryList: (name: string) => string[];
  body: <Schema extends z.ZodType>(schema: Schema) => Promise<z.output<Schema>>;
}

type Handler<Params> = (request: Request, context: { params: Promise<Params> }) => Promise<Response>;

const NO_STORE = { 'Cache-Control': 'no-store' };

function parse<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw new ApiError(400, 'invalid_request', `${issue?.path.join('.') || 'The body'}: ${issue?.message}`);
}

/** The guard refuses a declared length over the limit; this catches a body sent in chunks. */
async function readJson(request: Request): Promise<unknown> {
  let bytes = 0;
  const limiter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      bytes += chunk.length;
      if (bytes <= LIMITS.requestBytes) controller.enqueue(chunk);
      else controller.error(tooLarge());
    },
  });
  try {
    return await new Response(request.body?.pipeThrough(limiter)).json();
  } catch (error) {
    throw isApiError(error) ? error : new ApiError(400, 'invalid_json', 'The body is not valid JSON.');
  }
}

/** Wraps a route: the answer becomes JSON unless it is already a response, and every failure has one shape. */
export function route<Params = object>(answer: (call: Call<Params>) => unknown): Handler<Params> {
  return async (request, context) => {
    try {
      const given = [...new URL(request.url).searchParams].filter(([, value]) => value !== '');
      const result = await answer({
        request,
        params: await context.params,
        viewer: requireViewer(request.headers),
        query: (schema) => parse(schema, Object.fromEntries(given)),
        queryList: (name) => given.filter(([key]) => key === name).map(([, value]) => value),
        body: async (schema) => parse(schema, await readJson(request)),
      });
      return result instanceof Response ? result : Response.json(result, { headers: NO_STORE });
    } catch (error) {
      if (!isApiError(error)) console.error(error);
      const { status, code, message } = isApiError(error)
        ? error
        : new ApiError(500, 'internal', 'Lapsewatch failed. Its log says why.');
      return Response.json({ error: { code, message } }, { status, headers: NO_STORE });
    }
  };
}
