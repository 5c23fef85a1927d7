import { notFound } from 'next/navigation';
import type { ReactNode } from 'react';
import { CardPage } from '@/components/card/card-page';
import { service } from '@/lib/api/runtime';

export default async function Page({ params }: { params: Promise<{ slug: string; id: string }> }): Promise<ReactNode> {
  const { slug, id } = await params;
  if (!service().hasBoard(slug)) notFound();
  return <CardPage board={slug.toLowerCase()} id={decodeURIComponent(id)} />;
}
