import type { Code } from "../../findings/codes.js";
import { toPlainText } from "./text.js";
import type { Path } from "./values.js";

export const MOST_LEVELS = 64;

export interface SyntaxProblem {
  readonly code: Code;
  readonly message: string;
  readonly hint: string;
  readonly offset: number;
  readonly path?: Path;
}

/** Where a value, or its key, starts. For a path that does not exist, where its nearest ancestor does. */
export type FindOffset = (path: Path, part: "key" | "value") => number;

export type Parsed =
  | { readonly problems: readonly [SyntaxProblem, ...SyntaxProblem[]] }
  | { readonly value: unknown; readonly offsetOf: FindOffset };

/** The documents of one file. */
export type Several = [Parsed, ...Parsed[]];

export const tooDeep = (offset: number): SyntaxProblem => ({
  code: "document-too-deep",
  message: `This document is nested more than ${MOST_LEVELS} levels deep.`,
  hint: "Flatten it.",
  offset,
});

export const duplicateKey = (code: Code, offset: number, path: Path): SyntaxProblem => ({
  code,
  message: "This key appears twice in one mapping.",
  hint: "Keep one of the two.",
  offset,
  path,
});

/** Gives a function that says what saved text means, or undefined if it does not parse. */
export const createValueReader =
  (parse: (text: string) => Parsed) =>
  (saved: string): unknown => {
    const parsed = parse(toPlainText(saved));
    return "value" in parsed ? parsed.value : undefined;
  };
