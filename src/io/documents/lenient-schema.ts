import { Ajv, type AnySchemaObject, type Options, type ValidateFunction } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { Refusal } from "../../findings/finding.js";
import { fromPointer, isRecord, type Path } from "./values.js";

/** Most patterns were written for engines that allow `\_` or `\-`, which JavaScript's Unicode mode refuses. */
const regExp = Object.assign((pattern: string) => new RegExp(pattern, /\\[pP]\{|\\u\{/.test(pattern) ? "u" : ""), {
  code: "new RegExp",
});

const LENIENT: Options = {
  strict: false,
  allErrors: true,
  verbose: true,
  logger: false,
  validateFormats: false,
  ownProperties: true,
  code: { regExp },
};

/** A schema that a `$ref` brings in is read in the draft of the first schema, whichever draft it names itself. */
const withoutDraft = ({ $schema: _draft, ...schema }: Record<string, unknown>): AnySchemaObject => ({
  ...schema,
  $async: false,
});

function pickDraft({ $schema }: Record<string, unknown>) {
  const name = typeof $schema === "string" ? $schema : "";
  return name.includes("/draft-0") ? Ajv : name.includes("/2019-09") ? Ajv2019 : Ajv2020;
}

const toObject = (schema: unknown) => (isRecord(schema) ? schema : { allOf: [schema] });
const shared = new Map<unknown, Ajv>();

interface Neighbours {
  /** The schema's own address, unless it has an `$id`. */
  readonly address: string;
  /** The schema that a `$ref` names. Refuses if there is none. */
  load(address: string): Promise<unknown>;
}

/** Compiles a schema that a user wrote: 2020-12 unless it names an earlier draft, unknown keywords allowed, no network. */
export async function compileLeniently(
  given: unknown,
  neighbours?: Neighbours,
): Promise<ValidateFunction | { faultAt: Path }> {
  const schema = toObject(given);
  const Draft = pickDraft(schema);
  const ajv = neighbours
    ? new Draft({ ...LENIENT, loadSchema: async (address) => withoutDraft(toObject(await neighbours.load(address))) })
    : (shared.get(Draft) ?? new Draft({ ...LENIENT, addUsedSchema: false }));
  if (!neighbours) shared.set(Draft, ajv);
  try {
    return neighbours
      ? await ajv.compileAsync({ $id: neighbours.address, ...withoutDraft(schema) })
      : ajv.compile(withoutDraft(schema));
  } catch (thrown) {
    if (thrown instanceof Refusal) throw thrown;
    return { faultAt: fromPointer(ajv.errors?.[0]?.instancePath ?? "") };
  }
}
