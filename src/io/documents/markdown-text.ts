/** More backticks than any run inside `text`, so that nothing in it can end the span or the fence. */
const makeTicks = (text: string, least: number) =>
  "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));

export const toInlineCode = (text: string): string =>
  text.includes("`") ? `${makeTicks(text, 1)} ${text} ${makeTicks(text, 1)}` : `\`${text}\``;

/** A code block, and the blank line after it. */
export function toCodeBlock(language: string, lines: readonly string[]): string[] {
  const fence = makeTicks(lines.join("\n"), 3);
  return [fence + language, ...lines, fence, ""];
}
