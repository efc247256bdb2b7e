import { DEEPSCHEMA, NAMED_MANIFEST } from "./manifest.js";
import { readDocument } from "../../io/documents/pipeline.js";
import type { Place } from "../../findings/finding.js";
import type { FolderFile } from "../../io/tree/folder-files.js";
import { NAMED_SCHEMAS } from "../../io/tree/layout.js";
import type { Output } from "../../clients/client.js";
import { refusePastedCommands } from "../../engine/render/pasted-commands.js";
import { filled, mainOf, sourceOf } from "../../engine/render/prompts.js";
import { fillYaml, type TemplateValues } from "../../engine/render/template.js";

/** The files of a named schema that a fragment ships. */
export function schemaOutputs(
  name: string,
  folder: string,
  files: readonly FolderFile[],
  values: TemplateValues,
  origin: () => Place,
): Output[] {
  const manifest = sourceOf(mainOf(files, NAMED_MANIFEST, origin));
  readDocument(DEEPSCHEMA, manifest.file, Buffer.from(fillYaml(manifest, values)));
  refusePastedCommands(manifest, values, /^\/verification_bash_command/);
  return files.map((file) => ({ ...filled(file, folder, values), file: `${NAMED_SCHEMAS}/${name}/${file.name}` }));
}
