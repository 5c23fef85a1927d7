// Our heartbeats are marked, so that none can pass for the worker's.

export const keepNote = (by: string): string => `Kept by ${by} via Lapsewatch`;

export const keeperIn = (note: string | null): string | null =>
  /^Kept by (.{1,200}) via Lapsewatch$/s.exec(note ?? '')?.[1] ?? null;
