import { ApiError } from '@/lib/contract/errors';
import type { Answers, InputOf, ParamsOf, RouteName } from '@/lib/contract/routes';
import { withQuery } from '@/lib/util/paths';

/** A request that hangs must fail, so that it is tried again. */
const TIMEOUT_MS = { read: 12_000, write: 40_000 };

/** A route's path parameters and its input, side by side. An optional input may be null. */
export type Given<Name extends RouteName> = ParamsOf<Name> & {
  [Key in keyof InputOf<Name>]: InputOf<Name>[Key] | (undefined extends InputOf<Name>[Key] ? null : never);
};

function locate(name: RouteName, given: object): { method: string; path: string; input: object } {
  const [method = '', template = ''] = name.split(' ');
  const values = new Map(Object.entries(given));
  const path = template.replace(/\{(\w+)\}/g, (_, param: string) => encodeURIComponent(values.get(param)));
  return { method, path, input: Object.fromEntries([...values].filter(([key]) => !template.includes(`{${key}}`))) };
}

/** The address of a GET, for a link or a stream. */
export function urlOf<Name extends RouteName>(name: Name, given: Given<Name>): string {
  const { path, input } = locate(name, given);
  return withQuery(path, input as Parameters<typeof withQuery>[1]);
}

/** Asks a route. Every failure is thrown, with a message fit to show. */
export async function call<Name extends RouteName>(name: Name, given: Given<Name>): Promise<Answers[Name]> {
  const { method, path, input } = locate(name, given);
  const write = method !== 'GET' && {
    method,
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify(input),
  };
  const response = await fetch(write ? path : urlOf(name, given), {
    ...write,
    signal: AbortSignal.timeout(TIMEOUT_MS[write ? 'write' : 'read']),
  }).catch(() => {
    throw new ApiError(0, 'unreachable', 'Lapsewatch’s server cannot be reached.');
  });
  if (response.ok) return (await response.json()) as Answers[Name];
  const { error } = (await response.json().catch(() => ({}))) as {
    error?: Pick<ApiError, 'code' | 'message' | 'fields'>;
  };
  throw new ApiError(
    response.status,
    error?.code ?? 'http',
    error?.message ?? `The server answered ${response.status}.`,
    error?.fields,
  );
}
