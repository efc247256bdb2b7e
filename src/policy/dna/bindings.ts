import { readDocumentAt, type DocumentFormat } from "../../io/documents/pipeline.js";
import { problemAt } from "../../io/documents/schema-errors.js";
import { isRecord, mapValues } from "../../io/documents/values.js";
import { parseYaml } from "../../io/documents/yaml.js";
import { validate, type BindingsDocument } from "../../io/generated/bindings.js";
import { DOCUMENT_BYTES, type Tree } from "../../io/tree/tree.js";
import { BINDINGS } from "../layout.js";
import { isBuiltIn } from "./ir.js";

export const DEFAULT_SECONDS = { action: 30, commit: 600 };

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
  check({ facts = {} }) {
    const message = "This fact is built in, and a binding could switch a threshold off.";
    const builtIn = Object.keys(facts).filter(isBuiltIn);
    return builtIn.map((name) => problemAt(["facts", name], "dna-duplicate", message, "Give yours another name."));
  },
};

export interface BoundCommand {
  readonly command: string;
  readonly seconds: number;
}

export interface Bindings {
  readonly facts: ReadonlyMap<string, BoundCommand & { readonly when: keyof typeof DEFAULT_SECONDS }>;
  readonly checks: ReadonlyMap<string, BoundCommand>;
}

export const NO_BINDINGS: Bindings = { facts: new Map(), checks: new Map() };

type Written = NonNullable<BindingsDocument["facts"]>[string];

/** A binding as it is written, with its defaults filled in. */
function expandBinding(written: Written, usualMoment: keyof typeof DEFAULT_SECONDS) {
  const full: Exclude<Written, string> = typeof written === "string" ? { command: written } : written;
  const { command, when = usualMoment, timeout = DEFAULT_SECONDS[when] } = full;
  return { command, when, seconds: timeout };
}

export async function readBindings(tree: Tree): Promise<Bindings> {
  const { facts = {}, checks = {} } = (await readDocumentAt(BINDINGS_FORMAT, tree, BINDINGS))?.value ?? {};
  return {
    facts: new Map(Object.entries(facts).map(([name, written]) => [name, expandBinding(written, "action")])),
    checks: new Map(Object.entries(checks).map(([name, written]) => [name, expandBinding(written, "commit")])),
  };
}
