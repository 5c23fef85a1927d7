import type { ReactNode } from 'react';
import { PlainPage } from '@/components/shell/plain-page';

export default async function Page({
  searchParams,
}: {
  searchParams: Promise<{ refused?: string }>;
}): Promise<ReactNode> {
  const { refused } = await searchParams;
  return (
    <PlainPage title="Sign in">
      <p className="text-muted">
        Open the link that you were given, or paste a token. Whoever runs Lapsewatch makes one with{' '}
        <code>lapsewatch token add</code>.
      </p>
      {refused && (
        <p role="alert" className="text-act font-medium">
          That token is unknown or has been revoked.
        </p>
      )}
      <form className="flex gap-2">
        <input
          className="field min-w-0 grow"
          name="token"
          type="password"
          aria-label="Token"
          autoComplete="off"
          required
        />
        <button className="button button-primary">Sign in</button>
      </form>
    </PlainPage>
  );
}
