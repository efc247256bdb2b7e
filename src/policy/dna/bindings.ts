import { documentAt, type DocumentFormat } from "../../io/documents/pipeline.js";
import { isRecord, mapValues } from "../../io/documents/values.js";
import { parseYaml } from "../../io/documents/yaml.js";
import { validate, type BindingsDocument } from "../../io/generated/bindings.js";
import { DOCUMENT_BYTES } from "../../io/tree/limits.js";
import type { Tree } from "../../io/tree/tree.js";
import { BINDINGS } from "../layout.js";
import { isBuiltIn } from "./facts.js";
import { fault } from "./problems.js";

const SECONDS = { action: 30, commit: 600 };

export const BINDINGS_FORMAT: DocumentFormat<BindingsDocument> = {
  limit: DOCUMENT_BYTES,
  parse(text) {
    const parsed = parseYaml(text);
    if (!("value" in parsed)) return parsed;
    // `facts:` with every entry commented out is as good as none.
    const value = parsed.value ?? {};
    return { ...parsed, value: isRecord(value) ? mapValues(value, (table) => table ?? {}) : value };
  },
  validate,
  check: ({ facts = {} }) =>
    Object.keys(facts).flatMap((name) =>
      fault(
        isBuiltIn(name),
        "dna-duplicate",
        ["facts", name],
        "This fact is built in, and a binding could switch a threshold off.",
        "Give yours another name.",
      ),
    ),
};

export interface Bound {
  readonly command: string;
  readonly seconds: number;
}

export interface Bindings {
  readonly facts: ReadonlyMap<string, Bound & { readonly when: keyof typeof SECONDS }>;
  readonly checks: ReadonlyMap<string, Bound>;
}

export const NO_BINDINGS: Bindings = { facts: new Map(), checks: new Map() };

export const asCheck = (command: string, seconds = SECONDS.commit): Bound => ({ command, seconds });

export async function readBindings(tree: Tree): Promise<Bindings> {
  const { facts = {}, checks = {} } = (await documentAt(BINDINGS_FORMAT, tree, BINDINGS))?.value ?? {};
  return {
    facts: new Map(
      Object.entries(facts).map(([name, given]) => {
        const {
          command,
          when = "action",
          timeout,
        }: Exclude<typeof given, string> = typeof given === "string" ? { command: given } : given;
        return [name, { command, when, seconds: timeout ?? SECONDS[when] }];
      }),
    ),
    checks: new Map(
      Object.entries(checks).map(([name, given]) => [
        name,
        typeof given === "string" ? asCheck(given) : asCheck(given.command, given.timeout),
      ]),
    ),
  };
}
