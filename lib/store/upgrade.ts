import type Database from '#sqlite';
import { classifyEnding, ENDING_RULES } from '@/lib/hermes/pure/endings';
import { MASKING_RULES, redact } from '@/lib/util/redact';
import { maskAgain } from './masking';
import { markGuardrailStops } from './stops';
import type { EndingEvidence } from '@/lib/hermes/facts';

export class NewerFormatError extends Error {}

/** Runs whose evidence was kept get the ending that today's rules give. */
function reclassifyRuns(db: Database.Database): void {
  markGuardrailStops(db);
  const update = db.prepare(
    `UPDATE runs SET ending = @ending, exit_code = @exitCode, counted = @counted, had_worker = @hadWorker WHERE id = @id`,
  );
  const runs = db.prepare<[], { id: number; evidence: string }>(
    'SELECT id, evidence FROM runs WHERE evidence IS NOT NULL',
  );
  for (const { id, evidence } of runs.all()) {
    const { ending, exitCode, counted, hadWorker } = classifyEnding(JSON.parse(evidence) as EndingEvidence);
    update.run({
      id,
      ending,
      exitCode,
      counted: counted === null ? null : Number(counted),
      hadWorker: Number(hadWorker),
    });
  }
}

/** What is done over to stored rows when the rules that made them have changed. */
const RULES = [
  { mark: 'ending_rules', version: ENDING_RULES, apply: reclassifyRuns },
  { mark: 'masking_rules', version: MASKING_RULES, apply: maskAgain },
];

/** Brings a store up to this release, in one transaction. */
export function upgrade(db: Database.Database, migrations: readonly string[]): void {
  const format = (): number => db.pragma('user_version', { simple: true }) as number;
  const changedRules = (): typeof RULES =>
    RULES.filter(
      ({ mark, version }) => db.prepare('SELECT value FROM marks WHERE name = ?').pluck().get(mark) !== version,
    );
  if (format() > migrations.length) throw new NewerFormatError('a newer Lapsewatch wrote it');
  if (format() === migrations.length && changedRules().length === 0) return;

  db.function('redact', (cell: unknown) => (typeof cell === 'string' ? redact(cell) : cell));
  db.transaction(() => {
    for (const sql of migrations.slice(format())) db.exec(sql);
    db.pragma(`user_version = ${migrations.length}`);
    for (const { mark, version, apply } of changedRules()) {
      apply(db);
      db.prepare('REPLACE INTO marks VALUES (?, ?)').run(mark, version);
    }
  }).immediate();
}
