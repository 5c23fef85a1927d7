import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** One time of day for a real gateway, its workers and Lapsewatch, which runs on from wherever the test puts it. */
export function movedClock(site) {
  const folder = join(site.folder, 'clock');
  const [file, preload] = [join(folder, 'ahead'), join(folder, 'preload.cjs')];
  mkdirSync(folder);
  writeFileSync(file, '0');
  writeFileSync(
    join(folder, 'sitecustomize.py'),
    `import functools, pathlib, time
time.time = functools.partial(lambda real, file: real() + int(file.read_bytes()), time.time, pathlib.Path(${JSON.stringify(file)}))
`,
  );
  writeFileSync(
    preload,
    `const [real, { readFileSync }] = [Date.now, require('node:fs')];
Date.now = () => real() + 1000 * readFileSync(${JSON.stringify(file)}, 'utf8');
`,
  );
  let ahead = 0;
  const now = () => Math.floor(Date.now() / 1000) + ahead;
  return {
    now,
    env: { PYTHONPATH: folder },
    nodeArgs: ['--require', preload],
    moveTo(time) {
      ahead += time - now();
      writeFileSync(`${file}.next`, String(ahead));
      renameSync(`${file}.next`, file);
    },
  };
}
