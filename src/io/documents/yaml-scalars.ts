import { stringify } from "yaml";
import { isList, isRecord } from "./values.js";

/** Double-quoted YAML. JSON's escapes are YAML's too, apart from the characters that only YAML finds special. */
export const quoteYaml = (text: string): string =>
  JSON.stringify(text).replace(
    /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

function isSafeUnquoted(text: string, inFlow: boolean): boolean {
  if (/[\p{Cc}\p{Zl}\p{Zp}\ufeff]/u.test(text) || (inFlow && /[,[\]{}]/.test(text))) return false;
  // Readers of YAML 1.1 take `no` and `on` for booleans.
  return stringify(text, { lineWidth: 0 }) === `${text}\n` && !/^(?:y|n|yes|no|on|off)$/i.test(text);
}

/** `value` as YAML on one line. `inFlow` says that it lands inside `[ ]` or `{ }`. */
export function inlineYaml(value: unknown, inFlow = false): string {
  if (typeof value === "string") return isSafeUnquoted(value, inFlow) ? value : quoteYaml(value);
  if (isList(value)) return `[${value.map((item) => inlineYaml(item, true)).join(", ")}]`;
  if (!isRecord(value)) return stringify(value).trim();
  const entries = Object.entries(value).map(([key, item]) => `${inlineYaml(key, true)}: ${inlineYaml(item, true)}`);
  return entries.length === 0 ? "{}" : `{ ${entries.join(", ")} }`;
}

/** `value` as the lines of block YAML, not indented. */
export function blockYaml(value: unknown): string[] {
  const isBlock = (item: unknown) => (isList(item) || isRecord(item)) && Object.keys(item).length > 0;
  if (!isBlock(value)) return [inlineYaml(value)];
  if (isList(value)) return value.flatMap((item) => blockYaml(item).map((line, at) => (at === 0 ? "- " : "  ") + line));
  return Object.entries(isRecord(value) ? value : {}).flatMap(([key, item]) =>
    isBlock(item)
      ? [`${inlineYaml(key)}:`, ...blockYaml(item).map((line) => `  ${line}`)]
      : [`${inlineYaml(key)}: ${inlineYaml(item)}`],
  );
}
