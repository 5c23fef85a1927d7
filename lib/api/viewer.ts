import { ApiError } from '@/lib/contract/errors';
import type { Viewer } from '@/lib/contract/session';

/** Set by the guard on every request, over anything that the client sent. */
export const VIEWER_HEADER = 'x-lapsewatch-viewer';

export const encodeViewer = (viewer: Viewer): string => encodeURIComponent(JSON.stringify(viewer));

export function findViewer(headers: Headers): Viewer | null {
  const value = headers.get(VIEWER_HEADER);
  return value ? (JSON.parse(decodeURIComponent(value)) as Viewer) : null;
}

export function requireViewer(headers: Headers): Viewer {
  const viewer = findViewer(headers);
  if (!viewer) throw new ApiError(401, 'unauthorized', 'A token is required.');
  return viewer;
}
