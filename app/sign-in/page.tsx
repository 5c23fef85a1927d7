import { PlainPage } from '@/components/shell/plain-page';
import { SIGN_IN_REASONS } from '@/lib/contract/session';
import type { ReactNode } from 'react';

export default async function Page({
  searchParams,
}: {
  searchParams: Promise<{ why?: keyof typeof SIGN_IN_REASONS; next?: string }>;
}): Promise<ReactNode> {
  const { why = 'none', next = '/' } = await searchParams;
  const destination = new URL(`http://lapsewatch/${String(next).replace(/^[/\\]+/, '')}`);
  return (
    <PlainPage title="Sign in">
      <p className="text-muted">
        Open the link that you were given, or paste a token. Whoever runs Lapsewatch makes one with{' '}
        <code>lapsewatch token add</code>.
      </p>
      {why !== 'none' && (
        <p role="alert" className="text-act font-medium">
          {SIGN_IN_REASONS[why]}
        </p>
      )}
      <form action={destination.pathname.replace(/^\/+/, '/')} className="flex gap-2">
        {[...destination.searchParams].map(([name, value], index) => (
          <input key={index} type="hidden" name={name} value={value} />
        ))}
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
