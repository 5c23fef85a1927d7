// Preloaded into a site's server. Tests start about two hundred, and each would compile the same megabytes of Next again.
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const Module = require('node:module');
const { dirname, join } = require('node:path');
const v8 = require('node:v8');
const vm = require('node:vm');

const FOLDER = join(__dirname, '../../node_modules/.cache/server-code');
const SMALLEST_SOURCE = 4000;

// V8 refuses code that was compiled under other flags. They only tune the heap, which has a test of its own.
v8.setFlagsFromString = () => undefined;
Module.syncBuiltinESMExports();

const unsaved = new Map();
const compile = Module.prototype._compile;

Module.prototype._compile = function (source, filename, ...rest) {
  const isNext = /[\\/](?:\.next|node_modules[\\/]next)[\\/]/.test(filename);
  // Code from the cache cannot import().
  if (!isNext || source.length < SMALLEST_SOURCE || /^#!|await import\(/.test(source))
    return compile.call(this, source, filename, ...rest);
  const file = join(FOLDER, createHash('sha1').update(process.version).update(filename).update(source).digest('hex'));
  const cachedData = fs.existsSync(file) ? fs.readFileSync(file) : undefined;
  const script = new vm.Script(Module.wrap(source), { filename, cachedData });
  if (!cachedData) unsaved.set(file, script);
  const given = [this.exports, Module.createRequire(filename), this, filename, dirname(filename)];
  return script.runInThisContext().apply(this.exports, given);
};

// By now the scripts also hold the functions that were compiled on first use.
process.on('exit', () => {
  try {
    fs.mkdirSync(FOLDER, { recursive: true });
    for (const [file, script] of unsaved) {
      fs.writeFileSync(`${file}.${process.pid}`, script.createCachedData());
      fs.renameSync(`${file}.${process.pid}`, file);
    }
  } catch {
    // Some tests take away the right to write.
  }
});
