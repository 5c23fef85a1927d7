export const ROLES = ['viewer', 'operator'] as const;

export type Role = (typeof ROLES)[number];

export interface Viewer {
  role: Role;
  /** The token's name, or the system user where there is no login. */
  actor: string;
  hasToken: boolean;
}

/** What every page says about this server. */
export interface ServerInfo {
  version: string;
  build: string;
  isDemo: boolean;
  isReadOnly: boolean;
  frozenAt: number | null;
}

export const SIGN_IN_REASONS = {
  none: 'A token is required.',
  refused: 'That token is unknown or has been revoked.',
  too_many: 'Too many wrong tokens. Wait a minute.',
  lost: 'A token is required. Lapsewatch’s database has lost its tokens; its log says what to do.',
};
