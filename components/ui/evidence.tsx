import type { ReactNode } from 'react';

export function Evidence({ lines }: { lines: string[] }): ReactNode {
  return (
    lines.length > 0 && (
      <pre className="bg-sunken rounded-md px-2.5 py-1.5 text-xs wrap-anywhere whitespace-pre-wrap">
        {lines.join('\n')}
      </pre>
    )
  );
}
