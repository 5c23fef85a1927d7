import { serveCrowded } from '@/test/support/crowded-demo';

import { ending } from '@/lib/demo/sim-endings';
import { freePort } from '@/test/support/network';
import { unixNow } from '@/test/support/site';
import { calling, paidRun, rejectedKey, running } from '@/test/support/stories';
import { site } from '@/test/support/world';
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { runUntilTestEnds, shipped } from './programs';

function promtool(args, input = '') {
  const { status, stdout, stderr } = spawnSync('promtool', args, { encoding: 'utf8', input });
  return { status, output: stdout + stderr };
}

it('the shipped alert rules pass their promtool tests', () => {
  const result = promtool(['test', 'rules', join(import.meta.dirname, 'prometheus-rules.test.yml')]);
  expect(result).toEqual({ status: 0, output: expect.stringContaining('SUCCESS') });
});

it('every series that the rules name is really exported, in a form that promtool accepts', async () => {
  const expressions = parse(shipped('prometheus-rules.yml')).groups[0].rules.map(({ expr }) => expr);
  const selectors = [...expressions.join().matchAll(/(lapsewatch_\w+)(?:\{(\w+)\W+"(.*?)"\})?/g)];
  expect(selectors).toHaveLength(expressions.length - 1);
  const wanted = selectors.flatMap(([, name, label, values = '']) =>
    values.split('|').map((value) => new RegExp(`^${name}\\{.*${label ? `${label}="${value}"` : ''}`, 'm')),
  );

  const { url } = await serveCrowded(site());
  const metrics = async () => (await fetch(`${url}/metrics`)).text();
  const missingFrom = (text) => wanted.filter((series) => !series.test(text));
  // Series appear one by one during the backfill, so none stands for the rest.
  await expect.poll(async () => missingFrom(await metrics()), { timeout: 60_000 }).toEqual([]);
  expect(promtool(['check', 'metrics'], await metrics())).toEqual({ status: 0, output: '' });
});

it('a real Prometheus scrapes two instances with viewer tokens, and notices one being revoked', async () => {
  const [one, two] = [site(), site()];
  running(one.board, unixNow(), { age: 3000, silent: 2400 });
  rejectedKey(two.board, unixNow() - 60);
  paidRun(two, unixNow() - 600, ending.wedged, 250_000);
  calling(two, unixNow(), { usd: 5 });
  two.settings({ budget: { usd: 5000 } });
  const write = (name, text) => writeFileSync(join(one.folder, name), text);
  write('one.token', one.token('prometheus', 'viewer'));
  write('two.token', two.token('prometheus', 'viewer'));
  const [first, second] = [await one.serve(), await two.serve()].map(({ port }) => `127.0.0.1:${port}`);
  write('prometheus-rules.yml', shipped('prometheus-rules.yml'));
  write(
    'prometheus.yml',
    shipped('prometheus.yml', { '15s': '1s', 'one.example.com:9120': first, 'two.example.com:9120': second }),
  );
  const address = `127.0.0.1:${await freePort()}`;
  await runUntilTestEnds('prometheus', [
    `--config.file=${one.folder}/prometheus.yml`,
    `--storage.tsdb.path=${one.folder}/tsdb`,
    `--web.listen-address=${address}`,
    '--log.level=error',
  ]);

  const byInstance = async (query) => {
    const { data } = await (await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`)).json();
    return Object.fromEntries(data.result.map(({ metric, value }) => [metric.instance, Number(value[1])]));
  };
  const answerTo = (query) => expect.poll(() => byInstance(query), { timeout: 60_000, interval: 250 });
  await answerTo('up{job="lapsewatch"}').toEqual({ [first]: 1, [second]: 1 });
  await answerTo('lapsewatch_lost_tokens_total').toEqual({ [second]: 250_000 });
  await answerTo('ALERTS{alertname="HermesRunAtRisk"}').toEqual({ [first]: 1 });
  await answerTo('ALERTS{alertname="HermesCredentialsRejected"}').toEqual({ [second]: 1 });

  const { panels, templating } = JSON.parse(shipped('grafana-dashboard.json'));
  expect(templating.list.map(({ name }) => name)).toEqual(['source']);
  for (const { title, targets, fieldConfig } of panels) {
    expect(fieldConfig.defaults.links[0].url, title).toContain('${__field.labels.instance}');
    for (const { expr } of targets) await answerTo(expr).toHaveProperty([second]);
  }

  two.run('token', 'revoke', 'prometheus');
  await answerTo('ALERTS{alertname="LapsewatchDown"}').toEqual({ [second]: 1 });
});
