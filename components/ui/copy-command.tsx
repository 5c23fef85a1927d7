import { Check, Copy } from 'lucide-react';
import { useRef, useState, type ReactNode } from 'react';

export function CopyCommand({ command }: { command: string }): ReactNode {
  const code = useRef<HTMLElement>(null);
  const [state, setState] = useState<'Copy' | 'Copied' | 'Selected'>('Copy');
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(command);
      setState('Copied');
    } catch {
      // Browsers keep the clipboard from pages served without TLS.
      if (code.current) getSelection()?.selectAllChildren(code.current);
      setState('Selected');
    }
  };
  return (
    <div className="bg-sunken flex items-center gap-2 rounded-md py-1 pr-1 pl-2.5">
      <code ref={code} className="min-w-0 grow text-xs wrap-anywhere">
        {command}
      </code>
      <button className="button min-h-7 px-2 text-xs" onClick={copy} onBlur={() => setState('Copy')}>
        {state === 'Copy' ? <Copy size={13} /> : <Check size={13} />}
        {state}
      </button>
    </div>
  );
}
