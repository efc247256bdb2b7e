import { unescape } from "node:querystring";
import { toLines } from "../../io/documents/text.js";
import { unfencedLines } from "../../units/markdown.js";

/** An inline link or picture, a link's definition, and an HTML attribute. */
const LINKS = [
  /\]\([ \t]*(<[^>]*>|[^\s)]+)/g,
  /^ {0,3}\[(?!\^)[^\]]+\]:[ \t]*(<[^>]*>|\S+)(?=[ \t]*$|[ \t]+["'(])/g,
  /\b(?:href|src)=["']([^"']+)/g,
];
/** In prose and code only these are the skill's own files: `cd ../foo` is about the project. */
const OWN_PATH = /(?<=^|[\s`"'])(?:\.\/)?(?:references|scripts|assets)\/[^\s`"']*/g;

function escapes(target: string): boolean {
  const bare = target.replace(/^<|>$/g, "");
  if (/^(?:https?:|mailto:|#)/i.test(bare)) return false;
  const path = unescape(bare.replace(/[?#].*/, ""));
  return /^\/|\\|^[A-Za-z][\w+.-]*:/.test(path) || path.split("/").includes("..");
}

/** The line and column of each reference that leads out of the skill's folder. */
export function escapingReferences(text: string): { line: number; column: number }[] {
  const prose = unfencedLines(text).map((line) => line.replace(/`[^`]*`/g, (span) => " ".repeat(span.length)));
  return toLines(text).flatMap((whole, index) => {
    const links = LINKS.flatMap((link) => [...(prose[index] ?? "").matchAll(link)]).filter(([, to = ""]) =>
      escapes(to),
    );
    const paths = [...whole.matchAll(OWN_PATH)].filter(([path]) => path.split("/").includes(".."));
    return (links.length > 0 ? links : paths).map((match) => ({ line: index + 1, column: match.index + 1 }));
  });
}
