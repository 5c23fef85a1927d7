import { serverNow, useTimed } from '@/lib/client/clock';
import { fullTime, nearTime } from '@/lib/client/dates';
import { countdown, duration } from '@/lib/util/format';
import type { ReactNode } from 'react';

function Moment({ at, text }: { at: number; text: () => string }): ReactNode {
  return (
    <time dateTime={new Date(at * 1000).toISOString()} title={fullTime(at)}>
      {useTimed(text)}
    </time>
  );
}

export function Elapsed({ since }: { since: number }): ReactNode {
  return <Moment at={since} text={() => duration(serverNow() - since)} />;
}

export function Ago({ at }: { at: number | null }): ReactNode {
  return at === null ? 'at an unknown time' : <Moment at={at} text={() => `${duration(serverNow() - at)} ago`} />;
}

export function Countdown({ to, prefix = '' }: { to: number; prefix?: string }): ReactNode {
  return <Moment at={to} text={() => (to > serverNow() ? `${prefix}${countdown(to - serverNow())}` : 'any moment')} />;
}

/** A reason, and when it ends if it does. */
export function Reason({ text, until }: { text: string; until: number | null }): ReactNode {
  return (
    <>
      {text}
      {until !== null && (
        <>
          {' '}
          Ends <Countdown to={until} prefix="in " />.
        </>
      )}
    </>
  );
}

export function Until({ at }: { at: number }): ReactNode {
  return <Moment at={at} text={() => nearTime(at, serverNow())} />;
}
