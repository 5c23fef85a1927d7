import { sumOf, unique } from '@/lib/util/collections';
import { findChromium, QUIET_BROWSER_FLAGS } from '@/scripts/find-chromium.js';
import type { Launched } from '@/test/support/launch';
import { chromium, type Browser, type Page } from '@playwright/test';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import type { BenchHome } from './boards';
import { commitChange, serve } from './server';
import { percentile, sample, timedGet, wallMs } from './timing';

export function openBrowser(): Promise<Browser> {
  return chromium.launch({ executablePath: findChromium(), args: QUIET_BROWSER_FLAGS });
}

/** From starting the process to running cards on the page, in a tab with an empty cache. */
export async function launchToPage(
  page: Page,
  bench: Pick<BenchHome, 'folder' | 'home'>,
): Promise<{ server: Launched; ms: number }> {
  const start = performance.now();
  const server = await serve(bench);
  await page.goto(`${server.url}/boards/default`, { waitUntil: 'commit' });
  await page.waitForFunction(() => document.querySelector('[data-risk]') !== null);
  return { server, ms: performance.now() - start };
}

/** A message posted from an animation frame is handled just after that frame is painted. */
const NOTE_PAINTS = `
  window.painted = {};
  new MutationObserver(() => {
    const title = /Change \\d+\\./.exec(document.querySelector('[data-risk]').parentElement.textContent)?.[0];
    requestAnimationFrame(() => {
      const channel = new MessageChannel();
      channel.port1.onmessage = () => (painted[title] ??= performance.timeOrigin + performance.now());
      channel.port2.postMessage(null);
    });
  }).observe(document.querySelector('main'), { subtree: true, childList: true, characterData: true });`;

export async function commitToPixel(page: Page, bench: BenchHome): Promise<number> {
  await page.evaluate(NOTE_PAINTS);
  const commits = await sample(100, 100, async () => {
    const commit = { title: commitChange(bench), at: wallMs() };
    await sleep(250);
    return commit;
  });
  const painted = await page.evaluate<Record<string, number>>('painted');
  return percentile(
    commits.map(({ title, at }) => (painted[title] ?? Infinity) - at),
    0.95,
  );
}

/** The scripts that the page's HTML names. The chart's are fetched later, and modern browsers skip `nomodule` ones. */
export async function firstLoadBytes(server: Launched, page: string): Promise<number> {
  const { body } = await timedGet(server.url + page);
  const tags = (body.match(/<(?:script|link)\b[^>]*>/g) ?? []).filter((tag) => !/nomodule/i.test(tag));
  const paths = unique(tags.flatMap((tag) => /"(\/_next\/[^"]+\.js)"/.exec(tag)?.[1] ?? []));
  const scripts = await Promise.all(paths.map((path) => timedGet(server.url + path)));
  return sumOf(scripts, (script) => gzipSync(script.body).length);
}
