import type { Role } from '@/lib/contract/session';
import { createHash, randomBytes } from 'node:crypto';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { StoreError } from './faults';
import { readMark, saveMark } from './marks';
import type { Store } from './store';

export interface TokenInfo {
  name: string;
  role: Role;
  createdAt: number;
  revokedAt: number | null;
}

const COLUMNS = 'name, role, created_at AS createdAt, revoked_at AS revokedAt';

/** A token is 256 random bits, so a fast hash is enough. */
export const hashOf = (token: string): string => createHash('sha256').update(token).digest('hex');

/** An empty file that outlasts the database, so that losing that does not remove the login. */
const loginMarker = (store: Store): string => join(store.folder, 'needs-login');

export const hasNeededLogin = (store: Store): boolean => existsSync(loginMarker(store));

export function noteLoginIsNeeded(store: Store): void {
  if (!store.failure && !hasNeededLogin(store)) writeFileSync(loginMarker(store), '');
}

/** Returns the token, which is never stored and cannot be shown again. */
export function addToken(store: Store, name: string, role: Role, now: number): string {
  if (!store.isDurable) throw new StoreError(`A token cannot be saved in ${store.folder}. ${store.failure?.advice}`);
  const token = `lw_${randomBytes(32).toString('base64url')}`;
  store.write(() => {
    if (store.get('SELECT 1 FROM tokens WHERE name = ? AND revoked_at IS NULL', name)) {
      throw new StoreError(`A token named "${name}" already exists. Revoke it first, or choose another name.`);
    }
    store.run('INSERT INTO tokens (hash, name, role, created_at) VALUES (?, ?, ?, ?)', hashOf(token), name, role, now);
  });
  noteLoginIsNeeded(store);
  return token;
}

/** Revoked tokens too, by their hashes; and when someone last chose to go back to no login, in milliseconds. */
export function readTokenTable(store: Store): { tokens: Map<string, TokenInfo>; clearedAtMs: number } {
  const rows = store.all<TokenInfo & { hash: string }>(`SELECT hash, ${COLUMNS} FROM tokens`);
  return { tokens: new Map(rows.map((row) => [row.hash, row])), clearedAtMs: readMark(store, 'tokens_cleared') ?? 0 };
}

export function listTokens(store: Store): TokenInfo[] {
  return store.all(`SELECT ${COLUMNS} FROM tokens ORDER BY created_at, name`);
}

/** Revoked tokens count, or revoking the last one would open the dashboard to its holder. */
export function hasTokens(store: Store): boolean {
  return store.get('SELECT 1 FROM tokens LIMIT 1') !== undefined;
}

export function revokeToken(store: Store, name: string, now: number): boolean {
  const sql = 'UPDATE tokens SET revoked_at = ? WHERE name = ? AND revoked_at IS NULL';
  return store.write(() => store.run(sql, now, name).changes > 0);
}

export function clearTokens(store: Store): void {
  store.write(() => {
    store.run('DELETE FROM tokens');
    saveMark(store, 'tokens_cleared', Date.now());
  });
  rmSync(loginMarker(store), { force: true });
}
