import { ApiError } from '@/lib/util/api-error';

/** A request that hangs must fail, so that it is tried again. */
const TIMEOUT_MS = 12_000;

/** Gets JSON, or posts it when there is a body. Every failure is thrown, with a message fit to show. */
export async function call<Answer>(path: string, body?: object): Promise<Answer> {
  const post = body && { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) };
  const response = await fetch(path, { ...post, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => {
    throw new ApiError(0, 'unreachable', 'Lapsewatch’s server cannot be reached.');
  });
  if (response.ok) return (await response.json()) as Answer;
  const { error } = (await response.json().catch(() => ({}))) as { error?: { code: string; message: string } };
  throw new ApiError(
    response.status,
    error?.code ?? 'http',
    error?.message ?? `The server answered ${response.status}.`,
  );
}
