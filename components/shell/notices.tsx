import { clsx } from 'clsx';
import { X } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { TONE_BOX } from '@/components/ui/states';
import { NoticeContext, type Notice } from '@/lib/client/notices';

const SUCCESS_MS = 6000;

/** Shows the latest notice. A failure stays until it is dismissed. */
export function Notices({ children }: { children: ReactNode }): ReactNode {
  const [notice, setNotice] = useState<Notice | null>(null);
  useEffect(() => {
    const timer = notice?.isFailure ? undefined : setTimeout(() => setNotice(null), SUCCESS_MS);
    return () => clearTimeout(timer);
  }, [notice]);
  return (
    <NoticeContext value={setNotice}>
      {children}
      <div role="status" aria-label="Result" className="fixed bottom-4 left-4 z-10 max-w-[min(28rem,calc(100vw-2rem))]">
        {notice && (
          <div
            className={clsx(
              'flex items-start gap-3 rounded-lg border py-2.5 pr-2 pl-4 font-medium shadow-xl',
              TONE_BOX[notice.isFailure ? 'act' : 'ok'],
            )}
          >
            <p className="min-w-0 py-0.5 whitespace-pre-line">{notice.lines.join('\n')}</p>
            <button aria-label="Dismiss" className="p-1" onClick={() => setNotice(null)}>
              <X size={16} />
            </button>
          </div>
        )}
      </div>
    </NoticeContext>
  );
}
