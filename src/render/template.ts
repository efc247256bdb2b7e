import { isScalar, parseDocument, Scalar, visit } from "yaml";
import { lineAt } from "../documents/text.js";
import { isList, own } from "../documents/values.js";
import { inlineYaml, quoted } from "../documents/yaml-scalars.js";
import { applySplices, type Splice } from "../documents/yaml-splice.js";
import { parseYaml } from "../documents/yaml.js";
import { refuse } from "../findings/refusal.js";
import { didYouMean } from "../findings/wording.js";
import type { Params } from "../library/params.js";
import type { Source } from "../library/sources.js";

export interface TemplateValues {
  readonly project: string;
  readonly params: Params;
}

const PLACEHOLDER = /\{\{[ \t]*(?:params\.([\p{L}\p{N}_-]+)|project\.name)[ \t]*\}\}/gu;

/** Replaces each placeholder with what `write` makes of its value. Every other `{{ }}` is literal. */
function substitute(source: Source, { project, params }: TemplateValues, write: (value: unknown) => string): string {
  return source.text.replace(PLACEHOLDER, (_match, name: string | undefined, offset: number) => {
    const value = name === undefined ? project : own(params, name);
    if (value !== undefined) return write(value);
    return refuse("param-missing", `The parameter \`${name}\` has no value.`, {
      file: source.file,
      line: lineAt(source.text, offset),
      hint:
        didYouMean(name ?? "", Object.keys(params)) ??
        "Set it in the Agentfile, or give it a default in fragment.yaml.",
    });
  });
}

function asText(value: unknown): string {
  if (typeof value === "string") return value;
  if (value === null) return "";
  return isList(value) ? value.map(asText).join(", ") : JSON.stringify(value);
}

export const fillText = (source: Source, values: TemplateValues): string =>
  substitute(source, values, (value) => asText(value).replace(/\r\n?/g, "\n"));

/**
 * Fills a YAML source so that each value stays data, wherever its placeholder stands. The placeholders first become
 * plain words, which lets the parser say what kind of scalar holds each.
 */
export function fillYaml(source: Source, values: TemplateValues): string {
  const filled: unknown[] = [];
  let prefix = "anamnesisValue";
  while (source.text.includes(prefix)) prefix += "X";
  const marked = substitute(source, values, (value) => `${prefix}${filled.push(value) - 1}X`);
  if (filled.length === 0) return marked;

  const parsed = parseYaml(marked);
  if ("problems" in parsed) {
    const [{ code, message, hint, offset }] = parsed.problems;
    refuse(code, message, { file: source.file, line: lineAt(marked, offset), hint });
  }

  const words = new RegExp(`${prefix}(\\d+)X`, "g");
  const fill = (text: string, write = asText) =>
    text.replace(words, (_word, index: string) => write(filled[Number(index)]));
  const splices: Splice[] = [];
  visit(parseDocument(marked, { uniqueKeys: false }), {
    Scalar(role, { value, type, range }, ancestors) {
      if (typeof value !== "string" || !value.includes(prefix) || !range) return;
      const inFlow = ancestors.some((ancestor) => !isScalar(ancestor) && "flow" in ancestor && ancestor.flow);
      const [from, to] = range;
      const [, whole] = new RegExp(`^${words.source}$`).exec(value) ?? [];
      if (type === Scalar.PLAIN) {
        const typed = whole === undefined || role === "key" ? fill(value) : filled[Number(whole)];
        splices.push({ from, to, text: inlineYaml(typed, inFlow) });
      } else if (type === Scalar.QUOTE_DOUBLE || type === Scalar.QUOTE_SINGLE) {
        splices.push({ from, to, text: quoted(fill(value)) });
      } else {
        // A block scalar keeps its layout unless a value could disturb that.
        const isSimple =
          fill(value, (item) => (/^\S(?:\P{Cc}*\S)?$/u.test(asText(item)) ? asText(item) : "\0")) === fill(value);
        splices.push({ from, to, text: isSimple ? fill(marked.slice(from, to)) : `${quoted(fill(value))}\n` });
      }
    },
  });
  // The words that are left stand in comments.
  return fill(applySplices(marked, splices), (value) => asText(value).replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, " "));
}
