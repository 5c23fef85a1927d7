import { WavePage } from '@/components/waves/wave-page';
import { service } from '@/lib/api/runtime';
import { notFound } from 'next/navigation';
import type { ReactNode } from 'react';

export default async function Page({
  params,
}: {
  params: Promise<{ slug: string; root: string }>;
}): Promise<ReactNode> {
  const { slug, root } = await params;
  if (!service().hasBoard(slug)) notFound();
  return <WavePage board={slug.toLowerCase()} root={decodeURIComponent(root)} />;
}
