import { Ajv, type ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import { fromPointer, type Path } from "./values.js";

const options = { strict: false, allErrors: true, verbose: true, logger: false, addUsedSchema: false } as const;
const compilers: { draft07?: Ajv; draft2020?: Ajv2020 } = {};

/** Compiles a schema that a user wrote: 2020-12 unless it names draft-07, unknown keywords allowed, no network. */
export function compileLeniently({
  $schema,
  ...schema
}: Record<string, unknown>): ValidateFunction | { faultAt: Path } {
  const ajv =
    typeof $schema === "string" && $schema.includes("/draft-0")
      ? (compilers.draft07 ??= new Ajv(options))
      : (compilers.draft2020 ??= new Ajv2020(options));
  try {
    return ajv.compile({ ...schema, $async: false });
  } catch {
    return { faultAt: fromPointer(ajv.errors?.[0]?.instancePath ?? "") };
  }
}
