import { findUnknownRegions } from "../../../engine/check/drift.js";
import { markdownFormat } from "../../../units/markdown.js";
import { writes, type Diagnosis } from "../examination.js";

export const unknownRegions: Diagnosis = ({ update, overrides }) =>
  (update ? findUnknownRegions(update.plan.state, overrides) : []).map((finding) => {
    const { file = "", unit = "" } = finding;
    const edits = new Map([[unit.slice(file.length + 1), { kind: "release" } as const]]);
    const changes = () =>
      writes(file, markdownFormat.splice(update?.plan.state.files.get(file)?.text, edits, []) ?? "")();
    return { finding, repairs: [{ name: "unmark", label: "make the text your own", changes }] };
  });
