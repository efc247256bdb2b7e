import { refuse } from "../../findings/refusal.js";
import { readValues } from "../../io/documents/pipeline.js";
import { toPointer } from "../../io/documents/pointers.js";
import { isList, isRecord, mapValues, type Path } from "../../io/documents/values.js";
import { parseYaml } from "../../io/documents/yaml.js";
import { MANAGED_FILE_BYTES } from "../../io/tree/limits.js";
import type { Source } from "../../sources/library/sources.js";
import { fillYaml, type TemplateValues } from "./template.js";

const MARK = "{{anamnesisPastedValue}}";

/** The paths of the strings in `value` that hold the mark. */
function findMarks(value: unknown, path: Path = []): Path[] {
  if (typeof value === "string") return value.includes(MARK) ? [path] : [];
  if (!isList(value) && !isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, inner]) => findMarks(inner, [...path, key]));
}

/** Refuses a YAML source with a placeholder in a shell command. `commands` matches the JSON Pointers of those. */
export function refusePastedCommands(source: Source, values: TemplateValues, commands: RegExp): void {
  const marked = fillYaml(source, { project: MARK, params: mapValues(values.params, () => MARK) });
  const [{ value, locate }] = readValues(
    { limit: MANAGED_FILE_BYTES, parse: parseYaml },
    source.file,
    Buffer.from(marked),
  );
  const pasted = findMarks(value).find((path) => commands.test(toPointer(path)));
  if (!pasted) return;
  refuse("body-invalid", "A parameter is never pasted into a command, where it could run as code.", {
    ...locate(pasted),
    hint: "Have the command take it from a file that the fragment ships, or from a variable of the layer.",
  });
}
