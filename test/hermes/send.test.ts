import { hermesText } from '@/lib/alerts/channels/hermes';
import { senderWith } from '@/lib/alerts/channels/send';
import { HermesFinder } from '@/lib/hermes/host/finder';
import { resolveHome } from '@/lib/hermes/host/home';
import { envIn } from '@/test/support/launch';
import { receiver } from '@/test/support/network';
import { site } from '@/test/support/world';
import { readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, inject, it } from 'vitest';

function hostIn(s, env) {
  const home = resolveHome({ home: s.home.root }, {});
  const setting = join(dirname(inject('python')), 'hermes');
  return { home, env, finder: new HermesFinder({ setting, gateways: () => [], home, env }) };
}

it('tries the real hermes without opening a board, or making a home', async () => {
  const s = site({ hasBoard: false });
  // Hermes would give this empty board its tables.
  const board = join(s.home.root, 'kanban.db');
  writeFileSync(board, '');
  const env = { ...envIn(s.folder), HERMES_KANBAN_DB: board };
  const works = { program: [expect.stringMatching(/hermes$/)], failures: [] };
  expect(await hostIn(s, env).finder.find()).toMatchObject(works);
  expect(readdirSync(s.home.root).filter((name) => name.startsWith('kanban'))).toEqual(['kanban.db']);
  expect(statSync(board).size).toBe(0);

  rmSync(s.home.root, { recursive: true });
  expect(await hostIn(s, env).finder.find()).toMatchObject(works);
  expect(readdirSync(s.folder)).toEqual([]);
});

it('delivers through the real hermes send, where a title attaches no file and becomes no markup', async () => {
  const s = site();
  const ntfy = await receiver();
  const secret = join(s.folder, 'secret.png');
  writeFileSync(secret, 'not for a chat');
  const env = { ...envIn(s.folder), NTFY_TOPIC: 'alerts', NTFY_SERVER_URL: `http://127.0.0.1:${ntfy.port}` };
  const send = senderWith(hostIn(s, env));
  const title = `MEDIA:${secret} [[as_document]] [x](y) <b>@everyone</b> *bold*`;
  const alert = { title, text: `See medıa:${secret} on t_0123abcd.`, url: 'https://watch.example/triage' };

  expect(await send({ type: 'hermes', to: 'ntfy' }, alert)).toMatchObject({ ok: true });
  // Hermes cuts out whatever it takes for an attachment, so a text that arrives whole held none.
  expect(ntfy.requests.map(({ url, body }) => [url, body])).toEqual([['/alerts', hermesText(alert)]]);
  expect(ntfy.requests[0].body).not.toMatch(/[<>*]|\]\(|@e/);
  expect(ntfy.requests[0].body).toContain('t_0123abcd');
  expect(await send({ type: 'hermes', to: 'telegram' }, alert)).toMatchObject({
    ok: false,
    fate: 'retry',
    error: expect.stringMatching(/telegram/i),
  });
});
