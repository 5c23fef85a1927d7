'use client';

import { useKeptPlace } from '@/lib/client/place';
import { useSession } from '@/lib/client/session';
import { clsx } from 'clsx';
import { Activity } from 'lucide-react';
import Link from 'next/link';
import { usePathname } from 'next/navigation';
import type { MouseEvent, ReactNode } from 'react';
import { Dialogs } from './dialogs';
import { Identity } from './identity';
import { SECTIONS } from './sections';
import { Shortcuts } from './shortcuts';

function Strip({ children }: { children: ReactNode }): ReactNode {
  return <p className="bg-accent text-on-accent px-4 py-1 text-center text-xs font-medium">{children}</p>;
}

/** Following the anchor would add a history entry that Next's router cannot go back to. */
function focusContent(event: MouseEvent): void {
  event.preventDefault();
  document.getElementById('content')?.focus();
}

/** What surrounds every page but the wall. */
export function Desk({ children }: { children: ReactNode }): ReactNode {
  const { info } = useSession();
  useKeptPlace();
  const path = usePathname();
  const section = path.includes('/waves/') ? '/waves' : path.startsWith('/boards') ? '/' : path;
  return (
    <Dialogs>
      <header className="bg-surface border-b">
        <a href="#content" onClick={focusContent} className="button sr-only focus:not-sr-only">
          Skip to the content
        </a>
        {info.isDemo && (
          <Strip>
            Demo: these boards are simulated. Start Lapsewatch with <span className="whitespace-nowrap">--home</span> to
            watch your own.
          </Strip>
        )}
        {info.frozenAt !== null && (
          <Strip>The clock is frozen at {new Date(info.frozenAt * 1000).toUTCString()}.</Strip>
        )}
        <div className="mx-auto flex max-w-[90rem] flex-wrap items-center px-4 sm:gap-x-6">
          <span className="flex h-11 items-center gap-1.5 text-base font-semibold tracking-tight">
            <Activity size={18} className="text-accent" />
            Lapsewatch
          </span>
          <nav
            aria-label="Sections"
            className="flex max-sm:order-last max-sm:w-full max-sm:justify-between max-sm:overflow-x-auto max-sm:text-[13px]"
          >
            {Object.entries(SECTIONS).map(([href, name]) => (
              <Link
                key={href}
                href={href}
                prefetch={false}
                aria-current={href === section ? 'page' : undefined}
                className={clsx(
                  'hover:text-ink flex h-11 items-center border-b-2 px-1 sm:px-2.5 font-medium -outline-offset-2',
                  href === section ? 'border-accent' : 'text-muted border-transparent',
                  href === '/wall' && 'max-sm:hidden',
                )}
              >
                {name}
              </Link>
            ))}
          </nav>
          <div className="note ml-auto flex items-center ">
            <Identity />
            <Shortcuts />
          </div>
        </div>
      </header>
      <main id="content" tabIndex={-1} className="outline-none mx-auto flex max-w-[90rem] flex-col gap-4 p-4 pb-20">
        {children}
      </main>
    </Dialogs>
  );
}
