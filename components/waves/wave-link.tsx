import type { WaveName } from '@/lib/rules/waves/membership';
import { cut } from '@/lib/util/format';
import { wavePath } from '@/lib/util/paths';
import Link from 'next/link';
import type { ReactNode } from 'react';

export function WaveLink({ board, wave }: { board: string; wave: WaveName }): ReactNode {
  return (
    <Link href={wavePath(board, wave.root)} prefetch={false} dir="auto" className="link wrap-anywhere">
      {cut(wave.title, 60)}
    </Link>
  );
}
