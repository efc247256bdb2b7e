import { DEEPSCHEMA, NAMED_MANIFEST } from "../deepschema/manifest.js";
import { readDocument } from "../documents/pipeline.js";
import { mapValues, valueAt } from "../documents/values.js";
import { yamlValue } from "../documents/yaml.js";
import type { Place } from "../findings/finding.js";
import { refuse } from "../findings/refusal.js";
import type { FolderFile } from "../tree/folder-files.js";
import { NAMED_SCHEMAS } from "../tree/layout.js";
import type { Output } from "./clients/client.js";
import { filled, mainOf, sourceOf } from "./prompts.js";
import { fillYaml, type TemplateValues } from "./template.js";

const COMMANDS = "verification_bash_command";
const MARK = "anamnesisPastedValue";

/** A manifest is refused if it is not valid, or if a value would be pasted into one of its commands. */
function refuseUnsound(manifest: FolderFile, values: TemplateValues): void {
  const source = sourceOf(manifest);
  const { locate } = readDocument(DEEPSCHEMA, source.file, Buffer.from(fillYaml(source, values)));
  const marked = fillYaml(source, { project: MARK, params: mapValues(values.params, () => MARK) });
  if (!JSON.stringify([valueAt(yamlValue(marked), [COMMANDS])]).includes(MARK)) return;
  refuse("body-invalid", "A value is never pasted into a command, where it could run as code.", {
    ...locate([COMMANDS], "key"),
    hint: "Put the placeholder in a file of this folder, and have the command read that.",
  });
}

/** The files of a named schema that a fragment ships. */
export function schemaOutputs(
  name: string,
  folder: string,
  files: readonly FolderFile[],
  values: TemplateValues,
  origin: () => Place,
): Output[] {
  refuseUnsound(mainOf(files, NAMED_MANIFEST, origin), values);
  return files.map((file) => ({ ...filled(file, folder, values), file: `${NAMED_SCHEMAS}/${name}/${file.name}` }));
}
