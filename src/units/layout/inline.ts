/** A run of `*` or `_`, and what its characters have turned out to be. */
interface Run {
  readonly char: string;
  readonly length: number;
  readonly start: number;
  readonly canOpen: boolean;
  readonly canClose: boolean;
  /** How many of its characters are not emphasis marks. */
  unused: number;
  closes: string[];
  opens: string[];
}

/** No text that anamnesis reads holds a NUL, so nothing that a person types can pass for these. */
const HARD_BREAK = "\0 ";
const AS_TYPED = "\0";

const SPACE = /\s/;
const PUNCTUATION = /[\p{P}\p{S}]/u;

function classify(char = " "): "space" | "punctuation" | "letter" {
  if ((char >= "a" && char <= "z") || (char >= "A" && char <= "Z")) return "letter";
  if (char === " " || SPACE.test(char)) return "space";
  return PUNCTUATION.test(char) ? "punctuation" : "letter";
}

function readRun(text: string, start: number, length: number): Run {
  const char = text.charAt(start);
  const before = classify(text[start - 1]);
  const after = classify(text[start + length]);
  const leads = after === "letter" || (after === "punctuation" && before !== "letter");
  const trails = before === "letter" || (before === "punctuation" && after !== "letter");
  const canOpen = leads && (char === "*" || before !== "letter");
  const canClose = trails && (char === "*" || after !== "letter");
  return { char, length, start, canOpen, canClose, unused: length, closes: [], opens: [] };
}

/** CommonMark's "rule of three". */
const canPair = (opener: Run, closer: Run) =>
  opener.char === closer.char &&
  (!(opener.canClose || closer.canOpen) || (opener.length + closer.length) % 3 !== 0 || closer.length % 3 === 0);

/** Markdown sees emphasis in `__init__.py` and in some globs. An agent sees a name, which other marks would change. */
function isInName(text: string, opener: Run, closer: Run): boolean {
  const end = closer.start + closer.length;
  return /[/.]/.test(text.charAt(opener.start - 1)) || /^(?:[/(]|\.\w)/.test(text.slice(end, end + 2));
}

function pairRuns(text: string, runs: readonly Run[]): void {
  const openers: Run[] = [];
  // Where the last search for each sort of closer gave up. Without it, unpaired marks take quadratic time.
  const searched = new Map<string, number>();
  for (const run of runs) {
    while (run.canClose && run.unused > 0) {
      const sort = `${run.char}${run.length % 3}${run.canOpen}`;
      const floor = searched.get(sort) ?? -1;
      const index = openers.findLastIndex((each) => each.start < floor || canPair(each, run));
      const opener = openers[index];
      if (!opener || opener.start < floor) {
        searched.set(sort, run.start);
        break;
      }
      const size = Math.min(2, opener.unused, run.unused);
      const mark = isInName(text, opener, run) ? AS_TYPED + run.char.repeat(size) : size === 2 ? "**" : "_";
      opener.opens.push(mark);
      run.closes.push(mark);
      opener.unused -= size;
      run.unused -= size;
      openers.length = opener.unused > 0 ? index + 1 : index;
    }
    if (run.canOpen && run.unused > 0) openers.push(run);
  }
}

/** Marks that touch are sorted, because bold italics can be written either way round. */
function joinParts(parts: readonly (string | Run)[]): string {
  let joined = "";
  let marks: string[] = [];
  function addText(text: string): void {
    if (marks.length > 0) {
      joined += marks.toSorted().join("");
      marks = [];
    }
    joined += text;
  }
  for (const part of parts) {
    if (typeof part === "string") addText(part);
    else {
      for (const mark of part.closes) marks.push(mark);
      if (part.unused > 0) addText(`\\${part.char}`.repeat(part.unused));
      for (const mark of part.opens) marks.push(mark);
    }
  }
  addText("");
  return joined;
}

/** Gives a function that says where the code span that opens at an offset ends, or undefined if it never does. */
export function createSpanFinder(text: string): (start: number, ticks: number) => number | undefined {
  const lastRuns: number[] = [];
  let hasSeenAll = false;
  return (start, ticks) => {
    if (hasSeenAll && (lastRuns[ticks] ?? 0) <= start) return undefined;
    for (let at = text.indexOf("`", start + ticks); at >= 0;) {
      let end = at + 1;
      while (text[end] === "`") end++;
      if (end - at === ticks) return end;
      if (!hasSeenAll) lastRuns[end - at] = at;
      at = text.indexOf("`", end);
    }
    hasSeenAll = true;
    return undefined;
  };
}

function toCodeSpan(content: string): string {
  const line = content.replaceAll("\n", " ");
  const code = line.startsWith(" ") && line.endsWith(" ") && line.trim() !== "" ? line.slice(1, -1) : line;
  return code.includes("`") ? `${AS_TYPED}\`${code}${AS_TYPED}\`` : `\`${code}\``;
}

const TOKEN = new RegExp(
  [
    /`+|\*+|_+/,
    /\\[!-/:-@[-`{-~\n]/,
    /[ \t\n]{2,}|[\t\n]/,
    // An address in angle brackets.
    /<(?:https?:\/\/[^\s<>]+|[\w.+-]+@[\w.-]+)>(?![\w/])/,
    // The target of a link, with its title.
    /\]\((?:<[^\s<>]+>|[^\s()<>[\]`]+)(?:[ \n]+(?:"[^"\n]*"|'[^'"\n]*'))?\)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

/** Only an escape that Markdown could call for is dropped. In `a\.b` or `\$1` the backslash is what the writer means. */
function isNeedlessEscape(text: string, at: number, couldLink: boolean): boolean {
  const char = text.charAt(at + 1);
  const before = text.slice(Math.max(0, at - 10), at);
  if ("#+->=".includes(char)) return /(?:^|\s)$/.test(before);
  if (".)".includes(char)) return /(?:^|\s)\d+$/.test(before) && classify(text[at + 2]) === "space";
  if ("<&".includes(char)) return !/[a-z/!?#]/i.test(text.charAt(at + 2));
  return "[]".includes(char) && !couldLink;
}

const LINK_OR_CHECKBOX = /\][([:]|^\\?\[[ x]\\?\]/;

/** The wording of a token that is neither code nor emphasis. */
function toPlainToken(token: string, text: string, at: number, couldLink: boolean): string {
  if (token === "\\\n" || token.endsWith("  \n")) return HARD_BREAK;
  if (token.startsWith("\\")) return isNeedlessEscape(text, at, couldLink) ? token.slice(1) : token;
  if (token.startsWith("<")) return token.slice(1, -1).replace(/[*_]/g, "\\$&");
  if (!token.startsWith("]")) return " ";
  return token.replace(/^\]\(<(.*?)>/, "]($1").replace(/[ \n]+["'](.*)["']\)/, ' "$1")');
}

/** Words with plain code spans and bold among them. That is most text, and it is its own wording. */
const SIMPLE =
  /^(?:[^`*_\\<\t\n"']|["'](?!\))|`[^`\n ][^`\n]*`(?!`)|(?<![^ ])\*\*[a-zA-Z\d][^`*_\\<\t\n\]]*(?<!\s)\*\*(?![^ :,]))*$/;
/** The pattern takes stack for each character. */
const LONGEST_SIMPLE = 2000;

/** The text of a paragraph, heading or cell on one line, with one way to write each mark. */
export function toInlineWording(text: string): string {
  if (text.length < LONGEST_SIMPLE && SIMPLE.test(text) && !text.includes("  ")) return text;
  const parts: (string | Run)[] = [];
  const runs: Run[] = [];
  const findSpanEnd = createSpanFinder(text);
  const couldLink = text.includes("\\") && LINK_OR_CHECKBOX.test(text);
  let done = 0;
  TOKEN.lastIndex = 0;
  for (let match; (match = TOKEN.exec(text));) {
    const { 0: token, index } = match;
    if (index > done) parts.push(text.slice(done, index));
    done = index + token.length;
    if (token.startsWith("`")) {
      const end = findSpanEnd(index, token.length);
      parts.push(end ? toCodeSpan(text.slice(done, end - token.length)) : "\\`".repeat(token.length));
      TOKEN.lastIndex = done = end ?? done;
    } else if (token.startsWith("*") || token.startsWith("_")) {
      const run = readRun(text, index, token.length);
      parts.push(run);
      runs.push(run);
    } else parts.push(toPlainToken(token, text, index, couldLink));
  }
  parts.push(text.slice(done));
  if (runs.length > 1) pairRuns(text, runs);
  return joinParts(parts);
}

/** A table row without its padding. A pipe within a code span is code, although GitHub ends the cell there. */
export function toRowWording(row: string): string {
  const cells: string[] = [];
  const findSpanEnd = createSpanFinder(row);
  const borders = /\\.|`+|\|/g;
  let start = row.startsWith("|") ? 1 : 0;
  borders.lastIndex = start;
  for (let match; (match = borders.exec(row));) {
    const { 0: token, index } = match;
    if (token.startsWith("`")) borders.lastIndex = findSpanEnd(index, token.length) ?? borders.lastIndex;
    if (token !== "|") continue;
    cells.push(row.slice(start, index).trim());
    start = index + 1;
  }
  cells.push(row.slice(start).trim());
  while (cells.at(-1) === "") cells.pop();
  return cells.map(toInlineWording).join(" | ");
}
