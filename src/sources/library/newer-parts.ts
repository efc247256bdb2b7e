import { warning, type Place } from "../../findings/finding.js";
import type { ValidDocument } from "../../io/documents/pipeline.js";
import { shorten } from "../../io/documents/text.js";
import { fromPointer, groupBy, isList, isRecord, valueAt, type Path } from "../../io/documents/values.js";
import { validate } from "../../io/generated/fragment.js";

const LONGEST_NAME = 60;
const LISTED_NAME = /^\/capabilities\/(\d+)\/(type|adapters_supported\/\d+)$/;

/**
 * A manifest without the clients and the capability types that only a later release knows, and with a warning for each.
 * So a shared library can use them before all of its users have upgraded.
 */
export function withoutNewerParts(id: string, parsed: ValidDocument<unknown>): ValidDocument<unknown> {
  const capabilities = valueAt(parsed.value, ["capabilities"]);
  if (validate(parsed.value) || !isRecord(parsed.value) || !isList(capabilities)) return parsed;
  const newer = (validate.errors ?? []).flatMap(({ keyword, instancePath, data: name }) => {
    const [, index, field] = LISTED_NAME.exec(instancePath) ?? [];
    if (keyword !== "enum" || field === undefined || typeof name !== "string") return [];
    return [{ index: Number(index), isType: field === "type", name, path: fromPointer(instancePath) }];
  });
  const kept = capabilities.flatMap((capability, index) => {
    const unknown = newer.filter((part) => part.index === index);
    const adapters = valueAt(capability, ["adapters_supported"]);
    if (unknown.length === 0) return [{ index, capability }];
    if (unknown.some(({ isType }) => isType) || !isRecord(capability) || !isList(adapters)) return [];
    const known = adapters.filter((tool) => !unknown.some(({ name }) => name === tool));
    return known.length > 0 ? [{ index, capability: { ...capability, adapters_supported: known } }] : [];
  });
  const alike = groupBy(newer, ({ isType, name }) => `${isType} ${name}`);
  const warnings = Array.from(alike.values(), ([{ isType, name, path }]) => {
    const what = `${isType ? "capability type" : "client"} ${shorten(name, LONGEST_NAME)}`;
    const message = `This release does not know the ${what}, so ${id} is installed without that part.`;
    const hint = "Upgrade anamnesis to get all of it.";
    return warning("capability-unsupported", message, { ...parsed.locate(path), hint });
  });
  function locate(path: Path, part?: "key" | "value"): Place {
    const [field, position, ...rest] = path;
    const index = field === "capabilities" ? kept[Number(position)]?.index : undefined;
    return parsed.locate(index === undefined ? path : ["capabilities", index, ...rest], part);
  }
  const value = { ...parsed.value, capabilities: kept.map(({ capability }) => capability) };
  return { ...parsed, value, locate, warnings };
}
