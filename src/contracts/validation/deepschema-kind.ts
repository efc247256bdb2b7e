import { sampleValues } from "../../engine/render/fragment.js";
import { fillYaml } from "../../engine/render/template.js";
import { decode, toPlainText } from "../../io/documents/text.js";
import { readSchemaAt } from "../deepschema/discovery.js";
import { DEEPSCHEMA, findTargetFile } from "../deepschema/manifest.js";
import { checkSoundness } from "../deepschema/references.js";
import { findEnclosingFragment } from "./fragments.js";
import { defineKind, type Kind, type Subject } from "./kind.js";

async function checkSchema(_manifest: unknown, { tree, path, schemas, isInPlace }: Subject) {
  const found =
    schemas.named.find(({ file }) => file === tree.name(path)) ??
    (isInPlace && findTargetFile(path) ? await readSchemaAt(tree, path, "anonymous") : undefined);
  return found ? checkSoundness(schemas.resolve(found)) : [];
}

const schemaKind = defineKind(DEEPSCHEMA, checkSchema);

export const DEEPSCHEMA_KIND: Kind = {
  ...schemaKind,
  schemaId: "urn:anamnesis:schema:deepschema:1",
  paths: /(?:^|\/)(?:deepschema|\.deepschema\.[^/]+)\.yml$/,
  async inProject(subject) {
    const fragment = await findEnclosingFragment(subject.tree, subject.path);
    const source = { file: subject.tree.name(subject.path), text: toPlainText(decode(subject.bytes, subject.path)) };
    const bytes = fragment ? Buffer.from(fillYaml(source, sampleValues(fragment))) : subject.bytes;
    return schemaKind.inProject({ ...subject, bytes });
  },
};
