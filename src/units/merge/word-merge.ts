import { diffRuns } from "./line-diff.js";
import type { Sides } from "./three-way.js";

/** Words, runs of spaces, and each other character alone. Chinese and Japanese have no spaces, so go by character. */
export const splitWords = (text: string): string[] =>
  text.match(
    /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}\p{M}_])+|[ \t]+|\P{M}(?:\p{M}|\p{Emoji_Modifier}|\u200d.)*|[^]/gu,
  ) ?? [];

/** The words alone: without wrapping, the padding of tables, or the length of their rules. */
export const withoutLayout = (text: string): string =>
  text
    .replace(/-{3,}/g, "---")
    .replace(/\s+/g, " ")
    .replace(/ ?\| ?/g, "|")
    .trim();

export type Side = "ours" | "theirs";

export const opposite = (side: Side): Side => (side === "ours" ? "theirs" : "ours");

interface Edit {
  readonly side: Side;
  readonly from: number;
  readonly to: number;
  readonly text: string;
}

function listEdits(base: readonly string[], text: string, side: Side): Edit[] {
  const edits: Edit[] = [];
  let position = 0;
  for (const run of diffRuns(base, splitWords(text))) {
    const from = position;
    position += ("same" in run ? run.same : run.removed).length;
    if ("same" in run) continue;
    // Changed words with only a space between them are one edit: that space matches by chance.
    const last = edits.at(-1);
    const between = last ? base.slice(last.to, from).join("") : "";
    if (last && /^[ \t]+$/.test(between))
      edits[edits.length - 1] = { ...last, to: position, text: last.text + between + run.added.join("") };
    else edits.push({ side, from, to: position, text: run.added.join("") });
  }
  return edits;
}

interface Cluster {
  readonly from: number;
  readonly to: number;
  readonly edits: readonly Edit[];
}

function joinClusters(
  clusters: readonly Cluster[],
  belongTogether: (last: Cluster, next: Cluster) => boolean,
): Cluster[] {
  const result: Cluster[] = [];
  for (const next of clusters) {
    const last = result.at(-1);
    if (last && belongTogether(last, next)) {
      result.pop();
      result.push({ from: last.from, to: Math.max(last.to, next.to), edits: [...last.edits, ...next.edits] });
    } else result.push(next);
  }
  return result;
}

/** An edit this close to a clash, in words and spaces, is part of the same phrase. */
const PHRASE_DISTANCE = 3;

/**
 * Merges word by word. Where both sides insert at one place, `first` goes first. Where they change the same words,
 * `first` wins and `clashed` says so.
 */
export function mergeWords(sides: Sides, first: Side): { text: string; clashed: boolean } {
  const base = splitWords(sides.base);

  function merge({ from, to, edits }: Cluster): { text: string; clashed: boolean } {
    const applyEdits = (side: Side) => {
      const own = edits.filter((edit) => edit.side === side);
      const pieces = own.map((edit, index) => base.slice(own[index - 1]?.to ?? from, edit.from).join("") + edit.text);
      return pieces.join("") + base.slice(own.at(-1)?.to ?? from, to).join("");
    };
    const was = base.slice(from, to).join("");
    const one = applyEdits(first);
    const other = applyEdits(opposite(first));
    if (one === was || other === was || one === other) return { text: one === was ? other : one, clashed: false };
    if (from < to) return { text: one, clashed: true };
    if (other.includes(one)) return { text: other, clashed: false };
    return { text: one.includes(other) ? one : one + other, clashed: false };
  }

  const singles = [...listEdits(base, sides.ours, "ours"), ...listEdits(base, sides.theirs, "theirs")]
    .sort((a, b) => a.from - b.from || a.to - b.to)
    .map((edit) => ({ from: edit.from, to: edit.to, edits: [edit] }));
  const overlapping = joinClusters(singles, (last, next) => next.from < last.to || next.to === last.from);
  const phrases = joinClusters(
    overlapping,
    (last, next) => next.from - last.to <= PHRASE_DISTANCE && (merge(last).clashed || merge(next).clashed),
  );

  let text = "";
  let position = 0;
  let clashed = false;
  for (const phrase of phrases) {
    const merged = merge(phrase);
    text += base.slice(position, phrase.from).join("") + merged.text;
    clashed ||= merged.clashed;
    position = phrase.to;
  }
  return { text: text + base.slice(position).join(""), clashed };
}
