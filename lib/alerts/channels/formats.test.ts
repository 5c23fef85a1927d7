import fc from 'fast-check';
import { expect, it } from 'vitest';
import { formatAlert } from './formats';

const format = (type, text) =>
  formatAlert(
    { type, url: 'https://chat.example/topic' },
    { title: text, text, url: 'https://watch.example/triage', state: 'firing' },
  );
const HOSTILE = '@everyone <!channel> <@U1> **bold** [x](https://evil.example)\r\nX-Header: 1';

it('keeps card text from becoming a mention or markup', () => {
  const slack = JSON.parse(format('slack', HOSTILE).body);
  expect(slack.blocks[0].text.type).toBe('plain_text');
  expect(slack.text).not.toMatch(/<|@everyone|https:\/\/evil/);

  const discord = JSON.parse(format('discord', HOSTILE).body);
  expect(discord.allowed_mentions).toEqual({ parse: [] });
  expect(discord.content).not.toMatch(/@everyone|\*\*bold|[^\\]\[x|<@U1>/);
  expect(discord.content).toContain('<https://watch.example/triage>');

  expect(new URL(format('ntfy', HOSTILE).url).searchParams.get('title')).not.toMatch(/[\r\n]/);
});

it('stays within each service’s size limit, whatever the text', () => {
  const texts = fc.tuple(
    fc.string({ unit: fc.constantFrom('&', '*', '@', '😀', '語', 'a'), minLength: 1 }),
    fc.integer({ min: 1, max: 3000 }),
  );
  fc.assert(
    fc.property(texts, ([unit, times]) => {
      const text = unit.repeat(times);
      expect(JSON.parse(format('slack', text).body).blocks[0].text.text.length).toBeLessThanOrEqual(3000);
      expect(JSON.parse(format('discord', text).body).content.length).toBeLessThanOrEqual(2000);
      expect(Buffer.byteLength(format('ntfy', text).body)).toBeLessThan(4096);
    }),
    { seed: 5, numRuns: 60 },
  );
});

it.each(['slack', 'discord', 'ntfy'])('tells %s where a loopback link works, and says nothing of any other', (type) => {
  const sent = (url) => formatAlert({ type, url: 'https://chat.example/topic' }, { title: 'A', text: 'B', url });
  for (const url of ['http://127.0.0.1:9120/', 'http://localhost:9120/', 'http://[::1]:9120/']) {
    expect(sent(url).body).toContain('only on the machine');
    expect(sent(url).url).not.toContain('click');
  }
  expect(sent('https://watch.example/').body).not.toContain('only on the machine');
});
