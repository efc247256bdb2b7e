import { info, unlessRefused } from "../../../findings/finding.js";
import { command } from "../../../findings/wording.js";
import { locateGit } from "../../../io/git/location.js";
import { hasGit, runGit } from "../../../io/git/run.js";
import { formatTasks, performSetup, planInstall } from "../../git/setup.js";
import { withoutRepair, type Diagnosis, type Repair } from "../examination.js";

const OPT_OUT = "anamnesis.hooks";

/** A fresh clone never has the set-up, so its absence is only a note. */
export const gitSetup: Diagnosis = async ({ tree, project }) => {
  const location = project && hasGit() ? locateGit(tree.root) : undefined;
  if (!location) return [];
  const isUnwanted = () => runGit(location, ["config", "--type=bool", OPT_OUT], { answers: [1] }).includes("false");
  const setup = await unlessRefused(() => (isUnwanted() ? undefined : planInstall(tree, true)));
  if (!setup) return [];
  if (setup.tasks.length === 0) return setup.findings.map(withoutRepair);
  const message = "The pre-commit check and the merge driver are not both set up in this clone.";
  const finding = info("git-not-installed", message, { hint: `do without them: git config ${OPT_OUT} false` });
  const repair: Repair = {
    name: "install",
    label: "set them up",
    command: command("git", "install"),
    changes: () => [],
    outside: { lines: formatTasks(setup), perform: () => performSetup(setup) },
  };
  return [{ finding, repairs: [repair] }];
};
