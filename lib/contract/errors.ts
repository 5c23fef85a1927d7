import { LIMITS } from './limits';

/** What is wrong with one value. `message` follows the key's name, as in "must be more than 0". */
export interface FieldError {
  path: (string | number)[];
  message: string;
}

/** A failure that the caller should be told about, with its HTTP status. */
export class ApiError extends Error {
  override readonly name = 'ApiError';

  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly fields?: FieldError[],
  ) {
    super(message);
  }
}

export const invalid = (message: string): ApiError => new ApiError(400, 'invalid_request', message);

export const tooLarge = (): ApiError =>
  new ApiError(413, 'too_large', `A request may be at most ${LIMITS.requestBytes / 1024} kB.`);

/** By name, because the command and Next's bundles each hold their own copy of the class. */
export function isApiError(error: unknown): error is ApiError {
  return error instanceof Error && error.name === 'ApiError';
}

export const noSuchCard = (cardId: string): ApiError =>
  new ApiError(404, 'card_not_found', `This board has no card “${cardId.slice(0, 64)}”.`);
