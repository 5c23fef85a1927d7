import { notFound } from 'next/navigation';
import type { ReactNode } from 'react';
import { BoardPage } from '@/components/board/board-page';
import { service } from '@/lib/api/runtime';

export default async function Page({ params }: { params: Promise<{ slug: string }> }): Promise<ReactNode> {
  const slug = (await params).slug.toLowerCase();
  if (!service().hasBoard(slug)) notFound();
  return <BoardPage slug={slug} />;
}
