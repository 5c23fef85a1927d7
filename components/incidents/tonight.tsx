import { SettingLink } from '@/components/ui/setting-link';
import { remember, useRemembered } from '@/lib/client/remembered';
import { coverOfAll } from '@/lib/client/settings-tonight';
import { fieldOfGap } from '@/lib/contract/set-up';
import type { Snapshot } from '@/lib/contract/snapshot';
import { number } from '@/lib/util/format';
import { Moon } from 'lucide-react';
import { useState, type ReactNode } from 'react';

const DISMISSED_KEY = 'lapsewatch:dismissed-gaps';

/** What would not be stopped with nobody there. A dismissed kind of gap never returns, but another kind does. */
export default function Tonight({ snapshots }: { snapshots: Snapshot[] }): ReactNode {
  const dismissed = useRemembered(DISMISSED_KEY).split(' ');
  const [isOpen, setOpen] = useState(false);
  const gaps =
    coverOfAll(snapshots)?.gaps.filter(({ code, key, command }) => (key ?? command) && !dismissed.includes(code)) ?? [];
  if (gaps.length === 0) return null;
  const dismiss = (): void =>
    remember('localStorage', DISMISSED_KEY, [...dismissed, ...gaps.map(({ code }) => code)].join(' '));
  return (
    <section aria-label="Tonight" className="text-muted flex flex-wrap items-start gap-x-2 text-[13px]">
      <b className="text-ink flex items-center gap-1.5 py-1.5 font-semibold">
        <Moon size={14} /> Tonight
      </b>
      <ul className="grid min-w-0 flex-1 basis-56 gap-1 py-1.5 wrap-anywhere">
        {gaps.slice(0, isOpen ? undefined : 1).map((gap) => (
          <li key={gap.text}>
            {gap.text} <SettingLink to={fieldOfGap(gap)}>Change this</SettingLink>
          </li>
        ))}
      </ul>
      <div className="ml-auto flex">
        {gaps.length > 1 && (
          <button className="button button-quiet" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            {isOpen ? 'Fewer' : `${number(gaps.length - 1)} more`}
          </button>
        )}
        <button className="button button-quiet" onClick={dismiss}>
          Dismiss for good
        </button>
      </div>
    </section>
  );
}
