import { startLog } from '@/lib/log/log';
import { PassThrough } from 'node:stream';
import { onTestFinished } from 'vitest';

/** The lines that this process logs from now on, parsed. */
export function captureLog(level = 'info') {
  const lines = [];
  startLog(
    level,
    new PassThrough().on('data', (line) => lines.push(JSON.parse(line))),
  );
  onTestFinished(() => startLog('silent'));
  return lines;
}
