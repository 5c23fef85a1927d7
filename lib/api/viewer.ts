import type { Role } from '@/lib/store/tokens';
import { ApiError } from '@/lib/util/api-error';

/** Set by the guard on every request, over anything that the client sent. */
export const VIEWER_HEADER = 'x-lapsewatch-viewer';

export interface Viewer {
  role: Role;
  /** The token's name, or the system user where there is no login. */
  actor: string;
  hasToken: boolean;
}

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
