import { readCapabilityFolder, type CapabilityKind } from "../../engine/capabilities/capability.js";
import { fillYaml, refusePastedCommands } from "../../engine/render/template.js";
import { readDocument } from "../../io/documents/pipeline.js";
import type { DeclaredSchema } from "../../io/generated/fragment.js";
import { NAMED_SCHEMAS } from "../layout.js";

/** A named schema that a fragment ships. */
export const deepSchema: CapabilityKind<DeclaredSchema> = {
  codePlaces: /(?:^|\/)(?:\.deepwork\/schemas\/|\.deepschema\.[^/]+\.yml$)/,
  isAuthoredOnly: true,
  async load(capability, context) {
    const { DEEPSCHEMA, NAMED_MANIFEST } = await import("./manifest.js");
    const { main, fill } = await readCapabilityFolder(capability, NAMED_MANIFEST, context);
    readDocument(DEEPSCHEMA, main.file, Buffer.from(fillYaml(main, context.values)));
    refusePastedCommands(main, context.values, /^\/verification_bash_command/);
    const files = fill().map((file) => ({ ...file, file: `${NAMED_SCHEMAS}/${capability.name}/${file.name}` }));
    return () => files;
  },
};
