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
