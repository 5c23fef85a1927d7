import { ApiError, invalid, isApiError, tooLarge } from '@/lib/contract/errors';
import { LIMITS } from '@/lib/contract/limits';
import { INPUTS, type Answers, type InputOf, type ParamsOf, type RouteName } from '@/lib/contract/routes';
import type { Viewer } from '@/lib/contract/session';
import { groupBy } from '@/lib/util/collections';
import * as z from 'zod';
import { service } from './runtime';
import { requireViewer } from './viewer';

interface Call<Name extends RouteName> {
  request: Request;
  params: ParamsOf<Name>;
  input: InputOf<Name>;
  viewer: Viewer;
}

type Handler<Name extends RouteName> = (
  request: Request,
  context: { params: Promise<ParamsOf<Name>> },
) => Promise<Response>;

const NO_STORE = { 'Cache-Control': 'no-store' };

function parse<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw invalid(`${issue?.path.join('.') || 'The body'}: ${issue?.message}`);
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

/** A parameter that the schema takes as a list may be repeated. Empty ones count as absent. */
function readQuery(request: Request, schema: z.ZodObject): unknown {
  const given = [...new URL(request.url).searchParams].filter(([, value]) => value !== '');
  const isList = (name: string): boolean =>
    schema.shape[name] instanceof z.ZodDefault && schema.shape[name].unwrap() instanceof z.ZodArray;
  return Object.fromEntries(
    [...groupBy(given, ([name]) => name)].map(([name, pairs]) => [
      name,
      isList(name) ? pairs.map(([, value]) => value) : pairs.at(-1)?.[1],
    ]),
  );
}

async function readInput(name: RouteName, request: Request): Promise<unknown> {
  const schema = (INPUTS as Partial<Record<RouteName, z.ZodObject>>)[name];
  return schema && parse(schema, name.startsWith('GET') ? readQuery(request, schema) : await readJson(request));
}

export function errorResponse({ status, code, message, fields }: ApiError): Response {
  return Response.json({ error: { code, message, fields } }, { status, headers: NO_STORE });
}

/** Holds a route to its contract: the input is parsed, the answer becomes JSON, and every failure has one shape. */
export function route<Name extends RouteName>(
  name: Name,
  answer: (call: Call<Name>) => Answers[Name] | Promise<Answers[Name]>,
): Handler<Name> {
  return async (request, context) => {
    try {
      const viewer = requireViewer(request.headers);
      const input = (await readInput(name, request)) as InputOf<Name>;
      const result = await answer({ request, params: await context.params, input, viewer });
      return result instanceof Response ? result : Response.json(result, { headers: NO_STORE });
    } catch (error) {
      if (isApiError(error)) return errorResponse(error);
      service().logFailure(error, name);
      return errorResponse(new ApiError(500, 'internal', 'Lapsewatch failed. Its log says why.'));
    }
  };
}
