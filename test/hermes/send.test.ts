import { hermesText } from '@/lib/alerts/channels/hermes';
import { senderWith } from '@/lib/alerts/channels/send';
import { resolveHome } from '@/lib/hermes/host/home';
import { envIn } from '@/test/support/launch';
import { receiver } from '@/test/support/network';
import { site } from '@/test/support/world';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, it } from 'vitest';

it('delivers through the real hermes send, where a title attaches no file and becomes no markup', async () => {
  const s = site();
  const ntfy = await receiver();
  const secret = join(s.folder, 'secret.png');
  writeFileSync(secret, 'not for a chat');
  const env = { ...envIn(s.folder), NTFY_TOPIC: 'alerts', NTFY_SERVER_URL: `http://127.0.0.1:${ntfy.port}` };
  const program = () => [inject('python'), '-m', 'hermes_cli.main'];
  const send = senderWith({ home: resolveHome({ home: s.home.root }, {}), env, program });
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
