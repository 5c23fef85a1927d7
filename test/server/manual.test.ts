import { ALERT_KINDS } from '@/lib/alerts/alert';
import { DISPATCHER_STATUSES } from '@/lib/rules/dispatch/dispatcher-state';
import { RISK_LEVELS } from '@/lib/rules/runs/forecast';
import { GUARDRAILS } from '@/lib/rules/runs/limits';
import { PROGRESS_STATES } from '@/lib/rules/runs/progress';
import { STOP_CAUSES } from '@/lib/rules/stops/cause';
import { ROOT } from '@/test/support/launch';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';

const read = (file: string): string => readFileSync(join(ROOT, file), 'utf8');
const proseOf = (page: string): string => read(page).replace(/^ *```.*?^ *```/gms, '');
const captures = (text: string, pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, own = '']) => own);

function filesIn(folder: string, pattern: RegExp): string[] {
  return readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => pattern.test(name) && !name.includes('node_modules'))
    .map((name) => join(folder, name));
}

/** As GitHub makes them from headings. */
function anchorsOf(page: string): string[] {
  return captures(proseOf(page), /^#+ (.*)$/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

function linksOn(page: string): { link: string; file: string; anchor?: string }[] {
  return captures(proseOf(page), /(?:\]\(|(?:src|href)=")(?![a-z]+:)([^)"\s]+)/g).map((link) => {
    const [path, anchor] = link.split('#');
    return { link: `${page}: ${link}`, file: path ? join(dirname(page), path) : page, anchor };
  });
}

const MANUAL = filesIn('docs', /\.md$/);

it('has no link to a file or a heading that is not there', () => {
  const links = ['README.md', 'CHANGELOG.md', 'CONTRIBUTING.md', ...MANUAL].flatMap(linksOn);
  const broken = links.filter(
    ({ file, anchor }) => !existsSync(join(ROOT, file)) || (anchor !== undefined && !anchorsOf(file).includes(anchor)),
  );
  expect(links.filter(({ anchor }) => anchor).length).toBeGreaterThan(0);
  expect(broken.map(({ link }) => link)).toEqual([]);
});

it('lists every page in its index', () => {
  const listed = ['docs/README.md', ...linksOn('docs/README.md').map(({ file }) => file)];
  expect(MANUAL.filter((page) => !listed.includes(page))).toEqual([]);
});

it('has every page that a message or a comment names', () => {
  const named = ['app', 'bench', 'components', 'deploy', 'lib', 'plugin']
    .flatMap((folder) => filesIn(folder, /(?<!\.test)\.(tsx?|py|yml|conf)$/))
    .flatMap((file) => captures(read(file), /\b(docs\/[\w/-]+\.md)/g).map((page) => ({ file, page })));
  expect(named.length).toBeGreaterThan(0);
  expect(named.filter(({ page }) => !existsSync(join(ROOT, page)))).toEqual([]);
});

it('explains every state, cause and kind under its rules', () => {
  const rules = read('docs/rules.md');
  const names = [ALERT_KINDS, DISPATCHER_STATUSES, GUARDRAILS, PROGRESS_STATES, RISK_LEVELS, STOP_CAUSES].flat();
  expect(names.filter((name) => !rules.includes(`\`${name}\``))).toEqual([]);
});
