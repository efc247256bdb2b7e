import { refuse } from "../../findings/refusal.js";
import { readValues } from "../../io/documents/pipeline.js";
import { toPointer } from "../../io/documents/pointers.js";
import { mapValues } from "../../io/documents/values.js";
import { parseYaml } from "../../io/documents/yaml.js";
import { MANAGED_FILE_BYTES } from "../../io/tree/limits.js";
import { placeholdersIn } from "../../policy/dna/variables.js";
import type { Source } from "../../sources/library/sources.js";
import { fillYaml, type TemplateValues } from "./template.js";

const PASTED = "anamnesisPastedValue";

/** Refuses a YAML source with a placeholder in a shell command. `commands` matches the JSON Pointers of those. */
export function refusePastedCommands(source: Source, values: TemplateValues, commands: RegExp): void {
  const mark = `{{${PASTED}}}`;
  const marked = fillYaml(source, { project: mark, params: mapValues(values.params, () => mark) });
  const [{ value, locate }] = readValues(
    { limit: MANAGED_FILE_BYTES, parse: parseYaml },
    source.file,
    Buffer.from(marked),
  );
  const pasted = placeholdersIn(value).find(({ name, at }) => name === PASTED && commands.test(toPointer(at)));
  if (!pasted) return;
  refuse("body-invalid", "A parameter is never pasted into a command, where it could run as code.", {
    ...locate(pasted.at),
    hint: "Have the command take it from a file that the fragment ships, or from a variable of the layer.",
  });
}
