import { markdownHost } from "../../../units/markdown.js";
import { unknownRegions } from "../../../engine/check/drift.js";
import type { Diagnosis } from "../examination.js";
import { writes } from "../problem.js";

export const unknownRegionsIn: Diagnosis = ({ plan, overrides }) =>
  (plan ? unknownRegions(plan.survey, overrides) : []).map((finding) => {
    const { file = "", unit = "" } = finding;
    const edits = new Map([[unit.slice(file.length + 1), { kind: "release" } as const]]);
    const changes = () => writes(file, markdownHost.splice(plan?.survey.hosts.get(file)?.text, edits, []) ?? "")();
    return { finding, repairs: [{ name: "unmark", label: "make the text your own", changes }] };
  });
