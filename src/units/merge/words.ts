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
