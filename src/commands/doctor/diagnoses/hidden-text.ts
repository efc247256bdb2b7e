import { warning } from "../../../findings/finding.js";
import { pluralise } from "../../../findings/wording.js";
import { FLAG_EMOJI, lineAt } from "../../../io/documents/text.js";
import { getRealTexts, writes, type Diagnosis } from "../examination.js";

/** Bidirectional overrides, embeddings and isolates, and tag characters. The first group matches what is fine. */
const HIDDEN = new RegExp(`${FLAG_EMOJI.source}|[\\u202a-\\u202e\\u2066-\\u2069\\u{e0000}-\\u{e007f}]`, "gu");
const FIRST_TAG = 0xe0000;

export const hiddenText: Diagnosis = (examination) =>
  [...getRealTexts(examination)].flatMap(([file, text]) => {
    const hidden = [...text.matchAll(HIDDEN)].filter(([, flag]) => flag === undefined);
    const [first] = hidden;
    if (!first) return [];
    const codes = hidden.map(([character]) => character.codePointAt(0) ?? 0);
    const tags = codes.filter((code) => code >= FIRST_TAG + 0x20).slice(0, 80);
    const spelled = String.fromCodePoint(...tags.map((code) => code - FIRST_TAG));
    const effect = spelled
      ? `spell "${spelled}" to an agent, unseen by people`
      : "make people see the text in another order than agents do";
    const message = `Invisible characters (${pluralise(hidden.length, "character")}, from this line on) ${effect}.`;
    const repair = { name: "strip-hidden", label: "remove them", changes: writes(file, text.replace(HIDDEN, "$1")) };
    return [{ finding: warning("hidden-text", message, { file, line: lineAt(text, first.index) }), repairs: [repair] }];
  });
