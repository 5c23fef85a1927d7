import { WaitingPanel } from '@/components/report/waiting-panel';
import { DAY, OPERATOR, world } from '@/test/support/world';
import { NuqsTestingAdapter } from 'nuqs/adapters/testing';
import { createElement } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import { expect, it } from 'vitest';

it('names the board of a pause that the stream no longer has', async () => {
  const w = world();
  w.home.board('ops', { name: 'Night shift' });
  w.look('ops');
  await w.service.pause({ scope: 'board', board: 'ops' }, OPERATOR);
  w.pass(DAY);
  w.look('ops');
  const props = { report: await w.service.report({}, OPERATOR), live: { snapshots: [] }, scope: { board: null } };
  const page = renderToStaticMarkup(createElement(NuqsTestingAdapter, null, createElement(WaitingPanel, props)));
  expect(page).toContain('The board Night shift');
});
