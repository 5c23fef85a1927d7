import type { ReactNode } from 'react';

/** A page that shows no board. */
export function PlainPage({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <main className="bg-surface mx-auto mt-[15vh] grid w-md max-w-[calc(100vw-2rem)] gap-3 rounded-xl border p-6">
      <title>{`${title} · Lapsewatch`}</title>
      <link rel="icon" href="/icons/unknown.svg" />
      <p className="note font-medium">Lapsewatch</p>
      <h1 className="text-xl font-semibold">{title}</h1>
      {children}
    </main>
  );
}
