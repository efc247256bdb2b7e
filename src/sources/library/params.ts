import type { ValidateFunction } from "ajv";
import { error, refuse, warning, type Finding } from "../../findings/finding.js";
import { didYouMean } from "../../findings/wording.js";
import { toFinding, type ValidDocument } from "../../io/documents/pipeline.js";
import { explainSchemaErrors } from "../../io/documents/schema-errors.js";
import { getOwn, isList, isRecord, valueAt, type Path } from "../../io/documents/values.js";
import { parseYaml } from "../../io/documents/yaml.js";
import type { Fragment } from "./manifest.js";

export type Params = Readonly<Record<string, unknown>>;

function getDeclaredParams({ manifest }: Fragment): Params {
  const properties = manifest.value.params?.properties;
  return isRecord(properties) ? properties : {};
}

export function withDefaults(fragment: Fragment, given: Params): Params {
  const declared = Object.entries(getDeclaredParams(fragment));
  const defaults = declared.map(([name, schema]) => [name, valueAt(schema, ["default"])] as const);
  return { ...Object.fromEntries(defaults.filter(([, value]) => value !== undefined)), ...given };
}

/** The required parameters that have neither a value nor a default. */
export function listMissingParams(fragment: Fragment, given: Params): string[] {
  const required = fragment.manifest.value.params?.required;
  const values = withDefaults(fragment, given);
  return (isList(required) ? required.map(String) : []).filter((name) => !Object.hasOwn(values, name));
}

/** The value of `--param NAME=TEXT`: text stays text, unless the fragment declares another type. */
export function parseParam(fragment: Fragment, name: string, text: string): unknown {
  const schema = valueAt(getDeclaredParams(fragment), [name]);
  const choices = valueAt(schema, ["enum"]);
  const types = [valueAt(schema, ["type"]) ?? (isList(choices) && !choices.includes(text) ? "other" : "string")].flat();
  const parsed = types.includes("string") ? undefined : parseYaml(text);
  return parsed && "value" in parsed ? parsed.value : text;
}

export const declaresParam = (fragment: Fragment, name: string): boolean =>
  Object.hasOwn(getDeclaredParams(fragment), name);

const SAMPLES: Record<string, unknown> = { integer: 1, number: 1, boolean: true, array: ["sample"], object: {} };

/** A value for each parameter that has no default, with which to try a fragment out. */
export function sampleParams(fragment: Fragment): Params {
  const defaults = withDefaults(fragment, {});
  const declared = getDeclaredParams(fragment);
  const names = [...Object.keys(declared), ...listMissingParams(fragment, {})];
  function pickSample(name: string): unknown {
    const at = (...path: Path) => valueAt(declared, [name, ...path]);
    return at("examples", 0) ?? at("enum", 0) ?? getOwn(SAMPLES, String(at("type"))) ?? "sample";
  }
  const needed = names.filter((name) => !Object.hasOwn(defaults, name));
  return Object.fromEntries(needed.map((name) => [name, pickSample(name)]));
}

/** Refuses a `params` that is no JSON Schema, and gives the defaults that it would itself reject. */
export async function checkDefaults(fragment: Fragment): Promise<Finding[]> {
  if (!fragment.manifest.value.params) return [];
  const validator = await compile(fragment);
  validator(withDefaults(fragment, {}));
  return explainSchemaErrors(validator.errors?.filter(({ instancePath }) => instancePath !== "")).map((problem) => {
    const path = ["params", "properties", ...problem.path.slice(0, 1), "default"];
    return toFinding(fragment.manifest, { ...problem, path });
  });
}

/** Fragment authors write ordinary JSON Schema, so unlike our own schemas theirs is compiled leniently. */
async function compile({ manifest }: Fragment): Promise<ValidateFunction> {
  const { compileLeniently } = await import("../../io/documents/lenient-schema.js");
  const validator = await compileLeniently(manifest.value.params ?? {});
  if (typeof validator === "function") return validator;
  return refuse("params-schema-invalid", "`params` is not a valid JSON Schema.", {
    ...manifest.locate(["params", ...validator.faultAt]),
    hint: "Write it as `type: object` with `properties`, and keep each $ref inside it.",
  });
}

const PLAIN_KEYWORDS = ["type", "properties", "required", "additionalProperties"];

/** Judges the `params` of the Agentfile's entry at `entry`. */
export async function checkParams(
  fragment: Fragment,
  given: Params,
  agentfile: Pick<ValidDocument<unknown>, "locate">,
  entry: Path,
): Promise<Finding[]> {
  const at = [...entry, "params"];
  const schema = fragment.manifest.value.params ?? {};
  const isOpen = Boolean(schema.additionalProperties) || "patternProperties" in schema;
  const unknown = Object.keys(given).filter((name) => !isOpen && !declaresParam(fragment, name));
  const reportUnknown = schema.additionalProperties === false ? error : warning;
  const findings = [
    ...unknown.map((name) =>
      reportUnknown("param-unknown", `${fragment.id} has no parameter \`${name}\`.`, {
        ...agentfile.locate([...at, name], "key"),
        hint: didYouMean(name, Object.keys(getDeclaredParams(fragment))) ?? "Remove it.",
      }),
    ),
    ...listMissingParams(fragment, given).map((name) =>
      error("param-missing", `${fragment.id} needs the parameter \`${name}\`.`, {
        ...agentfile.locate([...at, name]),
        hint: `Set \`params: { ${name}: … }\` on its entry, or add it with --param ${name}=….`,
      }),
    ),
  ];
  // Loading the schema compiler takes longer than the rest of an update, and most entries give it nothing to judge.
  const isPlain = Object.keys(schema).every((key) => PLAIN_KEYWORDS.includes(key));
  if (isPlain && unknown.length === Object.keys(given).length) return findings;

  const validator = await compile(fragment);
  validator(withDefaults(fragment, given));
  const unreported = validator.errors?.filter(
    ({ schemaPath }) => !["#/required", "#/additionalProperties"].includes(schemaPath),
  );
  return [...findings, ...explainSchemaErrors(unreported, at).map((problem) => toFinding(agentfile, problem))];
}
