import fc from 'fast-check';
import { expect, it } from 'vitest';
import { editSource } from './edit';
import { parseSettings } from './file';
import { patched } from './patch';

const OURS = `# Our settings

time_zone: UTC      # until we move
budget:
    # agreed in March
    usd: $600       # a month
    # for the night
    day_usd: 40
guardrails: {run_usd: 5, pause: loop}
alerts:
    channels:
    - type: hermes
      to: telegram
    # the on-call phone
    - type: hermes
      to: signal
`;

function after(source, patch) {
  const before = parseSettings(source, '');
  return editSource(source, before, patched(before, patch));
}

it('changes nothing but the value', () => {
  expect(after(OURS, { budget: { day_usd: '12,5' } })).toBe(OURS.replace('40', '12.5'));
  expect(after(OURS.replaceAll('\n', '\r\n'), { previews: false })).toBe(
    `${OURS}previews: false\n`.replaceAll('\n', '\r\n'),
  );
  expect(after(OURS, { budget: { usd: 700 } })).toContain('# agreed in March\n    usd: 700 # a month');
});

it('keeps the comments of what stays, and those above what goes', () => {
  const source = after(OURS, { budget: null, alerts: { channels: [{ type: 'hermes', to: 'signal', titles: true }] } });
  expect(source).toMatch(/# Our settings.*# until we move.*# agreed in March.*# for the night.*# the on-call phone/s);
  expect(source).not.toMatch(/telegram|usd: \$600|day_usd/);
});

it.each(['', '# Nothing yet\n', '---\n# Nothing yet\n', 'budget:\n  # usd: 5\n', 'budget: {}\n', '{}'])(
  'adds to %j',
  (source) => {
    const result = after(source, { budget: { usd: 1.234 } });
    expect(parseSettings(result, '')).toEqual({ budget: { usd: 1.234 } });
    expect(result).toContain(/#.*/.exec(source)?.[0] ?? 'budget:\n  usd');
  },
);

it('refuses to change a value that an anchor shares', () => {
  const source = 'budget:\n  boards:\n    a: &same { usd: 5 }\n    b: *same\n';
  expect(after(source, { budget: { boards: { a: { usd: 6 } } } })).toBeNull();
  expect(after(source, { budget: { boards: { b: { usd: 6 } } } })).toContain('&same { usd: 5 }');
});

it('can save any series of patches', () => {
  const usd = fc.option(fc.integer({ min: 1, max: 9999 }).map((cents) => cents / 1000));
  const some = (shape) => fc.option(fc.record(shape, { requiredKeys: [], noNullPrototype: true }));
  const name = fc.constantFrom('a', '2024', 'true', 'x: #y', 'gpt-4.1', 'usd');
  const patch = some({
    budget: some({ usd, day_usd: usd, boards: fc.dictionary(name, some({ usd })) }),
    guardrails: some({ run_usd: usd, pause: fc.option(fc.subarray(['loop', 'run_usd'])) }),
    alerts: some({
      channels: fc.array(fc.constantFrom('telegram', 'signal', 'irc:#a').map((to) => ({ type: 'hermes', to }))),
    }),
  });
  fc.assert(
    fc.property(fc.array(patch, { maxLength: 4 }), (patches) => {
      expect(patches.reduce((source, own) => after(source, own ?? {}), OURS)).toContain('# Our settings');
    }),
    { seed: 1, numRuns: 60 },
  );
});

it('leaves a cleared section’s comments under its heading, through later saves', () => {
  const around = (budget) => `guardrails: # agreed\n  run_usd: 5\nbudget: # money\n${budget}previews: true\n`;
  const cleared = after(around('  # finance says so\n  day_usd: 40 # a night\n  # usd: 900\n'), { budget: null });
  expect(cleared).toBe(around('  # finance says so\n  # a night\n  # usd: 900\n'));
  expect(after(cleared, { previews: false })).toBe(cleared.replace('true', 'false'));
  expect(after(cleared, { budget: { usd: 7 } })).toBe(cleared.replace('900\n', '900\n  usd: 7\n'));
  const last = after('previews: true\nbudget:\n  usd: 5 # why\n', { budget: null });
  expect(after(last, { previews: false })).toBe('previews: false\nbudget:\n  # why\n');
});

it('does not leave a removed board’s comment inside another board', () => {
  const source = 'budget:\n  boards:\n    a:\n      usd: 1\n    b:\n      # for b\n      usd: 2\n';
  expect(after(source, { budget: { boards: { b: null } } })).toMatch(/usd: 1\n {4}# for b\n$/);
});

it.each([0, 1, 2])('takes entry %i’s own comments with it, and no others', (gone) => {
  const list = (names, heading, entry) => `${heading} # beside\n    # about all\n\n${names.map(entry).join('')}`;
  const file = (names) =>
    list(names, 'alerts:\n  channels:', (n) => `    # above ${n}\n    - type: hermes # beside ${n}\n      to: ${n}\n`) +
    list(
      names,
      'chat:\n  senders:',
      (n) => `    # is ${n}\n    - { platform: irc, id: ${n}, name: ${n}, role: viewer }\n`,
    );
  const names = ['a', 'b', 'c'];
  const rest = file(names.toSpliced(gone, 1));
  expect(after(file(names), parseSettings(rest, ''))).toBe(rest);
});
