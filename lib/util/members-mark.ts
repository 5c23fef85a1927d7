import { createHash } from 'node:crypto';

/** Stands for a condition's members, which may be too many to send. */
export const markOf = ({ members }: { members: string[] }): string =>
  createHash('sha256').update(JSON.stringify(members.toSorted())).digest('base64url').slice(0, 12);
