// A lint rule. The import plugin's `no-cycle` passes over type imports, and parses every file again.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import ts from 'typescript';

/** @type {Map<string, ReturnType<typeof importsIn>>} */
const known = new Map();

/** @type {(text: string, file: string, root: string) => { target: string, pos: number }[]} */
function importsIn(text, file, root) {
  return ts.preProcessFile(text).importedFiles.flatMap(({ fileName: name, pos }) => {
    const path = name.startsWith('@/') ? join(root, name.slice(2)) : name.startsWith('.') && join(dirname(file), name);
    const target = path && [`${path}.ts`, `${path}.tsx`].find(existsSync);
    return target ? [{ target, pos }] : [];
  });
}

/** @type {(goal: string, file: string, root: string, seen: Set<string>) => string[] | null} */
function wayTo(goal, file, root, seen) {
  if (file === goal) return [file];
  if (seen.has(file)) return null;
  seen.add(file);
  if (!known.has(file)) known.set(file, importsIn(readFileSync(file, 'utf8'), file, root));
  for (const { target } of known.get(file) ?? []) {
    const way = wayTo(goal, target, root, seen);
    if (way) return [file, ...way];
  }
  return null;
}

/** @type {import('eslint').Rule.RuleModule} */
export const noCircles = {
  create: ({ filename, cwd, sourceCode, report }) => ({
    Program() {
      const seen = new Set();
      for (const { target, pos } of importsIn(sourceCode.text, filename, cwd)) {
        const way = wayTo(filename, target, cwd, seen)?.map((file) => relative(cwd, file));
        if (way) report({ loc: sourceCode.getLocFromIndex(pos), message: `A circle of imports: ${way.join(' → ')}.` });
      }
    },
  }),
};
