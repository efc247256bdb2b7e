import { compileGlob } from "../../contracts/deepschema/globs.js";
import { joinWords } from "../../findings/wording.js";
import { expandBraces } from "../../io/documents/braces.js";

/**
 * A role's scope, as a test of a path from the project's root. With no scope, every path passes. A folder's name stands
 * for all that is in it, and a glob that starts with `!` takes paths away.
 */
export function compileScope(globs: readonly string[] | undefined): (path: string) => boolean {
  if (globs === undefined) return () => true;
  const matchAny = (some: readonly string[]) => {
    const plain = some
      .map((glob) => glob.replace(/^!?(?:\.?\/)?|\/$/g, ""))
      .flatMap((glob) => expandBraces(glob) ?? glob);
    const tests = plain.flatMap((glob) => (glob.includes("*") ? [glob] : [glob, `${glob}/**`])).map(compileGlob);
    return (path: string) => tests.some((test) => test(path));
  };
  const isIncluded = matchAny(globs.filter((glob) => !glob.startsWith("!")));
  const isExcluded = matchAny(globs.filter((glob) => glob.startsWith("!")));
  return (path) => isIncluded(path) && !isExcluded(path);
}

/** A scope in words, with `show` for each glob. */
export function describeScope(globs: readonly string[], show = (glob: string) => glob): string {
  const allowed = globs.filter((glob) => !glob.startsWith("!"));
  const excepted = globs.filter((glob) => glob.startsWith("!"));
  if (allowed.length === 0) return "no file";
  const whole = allowed.some((glob) => /^\*\*(?:\/\*)?$/.test(glob))
    ? "any file in the project"
    : `only ${joinWords(allowed.map(show))}`;
  return excepted.length > 0 ? `${whole}, except ${joinWords(excepted.map((glob) => show(glob.slice(1))))}` : whole;
}
