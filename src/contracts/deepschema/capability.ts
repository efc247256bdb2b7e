import type { Output } from "../../clients/client.js";
import { decodeSource, fillFolderFile, requireFile } from "../../engine/capabilities/prompts.js";
import { refusePastedCommands } from "../../engine/render/pasted-commands.js";
import { fillYaml, type TemplateValues } from "../../engine/render/template.js";
import type { Place } from "../../findings/finding.js";
import { readDocument } from "../../io/documents/pipeline.js";
import type { FolderFile } from "../../io/tree/folder-files.js";
import { NAMED_SCHEMAS } from "../layout.js";
import { DEEPSCHEMA, NAMED_MANIFEST } from "./manifest.js";

/** The files of a named schema that a fragment ships. */
export function schemaOutputs(
  name: string,
  folder: string,
  files: readonly FolderFile[],
  values: TemplateValues,
  origin: () => Place,
): Output[] {
  const manifest = decodeSource(requireFile(files, NAMED_MANIFEST, origin));
  readDocument(DEEPSCHEMA, manifest.file, Buffer.from(fillYaml(manifest, values)));
  refusePastedCommands(manifest, values, /^\/verification_bash_command/);
  return files.map((file) => ({
    ...fillFolderFile(file, folder, values),
    file: `${NAMED_SCHEMAS}/${name}/${file.name}`,
  }));
}
