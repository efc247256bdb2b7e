#!/usr/bin/env node
// Starts the command from V8's compiled code where an earlier run has left it, which halves the time of a short command.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";

/** A hash of the command's source. V8 itself would accept code that was compiled from any source of the same length. */
declare const ANAMNESIS_BUILD: string;

const source = join(__dirname, "command.js");
const name =
  process.argv
    .slice(2)
    .find((word) =>
      /^(?:check|hook|update|status|doctor|init|git|log|add|remove|keep|undo|promote|library|validate|dna)$/.test(word),
    ) ?? "other";
const cache = join(__dirname, "compiled", [ANAMNESIS_BUILD, process.version, process.arch, name].join("-"));

/** The cache is only ever a saving: an installation may well be read-only. */
function ifPossible<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}

const cachedData = ifPossible(() => readFileSync(cache));
const script = new Script(readFileSync(source, "utf8"), { filename: source, cachedData });

// At the end, so that it holds the functions that this command calls.
if (!cachedData || script.cachedDataRejected) {
  process.once("exit", () =>
    ifPossible(() => {
      mkdirSync(dirname(cache), { recursive: true });
      writeFileSync(`${cache}.${process.pid}`, script.createCachedData(), { flush: true });
      renameSync(`${cache}.${process.pid}`, cache);
    }),
  );
}

const start: unknown = script.runInThisContext();
const loadApart = (file: string) => import(pathToFileURL(join(__dirname, file)).href);
if (typeof start === "function") Reflect.apply(start, undefined, [require, pathToFileURL(source).href, loadApart]);
