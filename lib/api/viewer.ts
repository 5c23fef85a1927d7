import { ApiError } from '@/lib/contract/errors';
import type { Viewer } from '@/lib/contract/session';
import { userInfo } from 'node:os';

/** Set by the guard on every request, over anything that the client sent. */
export const VIEWER_HEADER = 'x-lapsewatch-viewer';

export const encodeViewer = (viewer: Viewer): string => encodeURIComponent(JSON.stringify(viewer));

export function requireViewer(headers: Headers): Viewer {
  const value = headers.get(VIEWER_HEADER);
  if (!value) throw new ApiError(401, 'unauthorized', 'A token is required.');
  return JSON.parse(decodeURIComponent(value)) as Viewer;
}

function systemUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user often has no name.
    return `uid ${process.getuid?.()}`;
  }
}

/** Whoever is at the command line, or at a server that needs no login. */
export const localViewer = (): Viewer => ({ role: 'operator', actor: systemUser(), hasToken: false });
