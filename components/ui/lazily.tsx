import { useReloadOnceServed } from '@/lib/client/reload';
import dynamic from 'next/dynamic';
import type { ComponentType, ReactNode } from 'react';

function NotLoaded(): ReactNode {
  useReloadOnceServed();
  return (
    <p role="status" className="bg-sunken fixed inset-x-0 bottom-0 z-10 p-2 text-center">
      Part of this page did not load. It will reload when the server answers.
    </p>
  );
}

/**
 * A component whose code comes when it is first shown, with `loading` in its place until then.
 * If the server is away just then, the rest of the page stays.
 */
export function lazily<Props>(
  load: () => Promise<ComponentType<Props> | { default: ComponentType<Props> }>,
  loading: () => ReactNode = () => null,
): ComponentType<Props> {
  return dynamic(() => load().catch(() => NotLoaded as ComponentType<Props>), { ssr: false, loading });
}
