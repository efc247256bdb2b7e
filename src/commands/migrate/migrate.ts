import { refuseErrors } from "../../findings/refusal.js";
import { toFinding } from "../../io/documents/pipeline.js";
import { editAgentfile } from "../../sources/agentfile/edit.js";
import type { Agentfile } from "../../sources/agentfile/format.js";
import { beyondVersion1 } from "../../sources/agentfile/versions.js";

/** The Agentfile at another version. Version 2 only adds to 1, so the number is all that changes. */
export function migrateTo(agentfile: Agentfile, to: 1 | 2): Agentfile {
  const inTheWay = to === 1 ? beyondVersion1(agentfile.value) : [];
  refuseErrors(inTheWay.map((problem) => toFinding(agentfile, { ...problem, hint: "Take it out, or use version 2." })));
  return agentfile.value.version === to
    ? agentfile
    : editAgentfile(agentfile, { kind: "set", path: ["version"], value: to });
}
