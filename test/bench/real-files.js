// Runs init and undo on each Markdown file in a folder. Usage: node test/bench/real-files.js FOLDER
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const command = fileURLToPath(new URL("../../dist/anamnesis.cjs", import.meta.url));
const folder = process.argv[2];
const totals = { runs: 0, conflicts: 0, failures: 0 };

for (const sample of fs.readdirSync(folder).filter((name) => /\.mdc?$/.test(name))) {
  for (const host of ["AGENTS.md", "CLAUDE.md"]) {
    const root = fs.mkdtempSync(join(tmpdir(), "anamnesis-"));
    const run = (name) => spawnSync(process.execPath, [command, name, "-C", root], { encoding: "utf8" });
    const original = fs.readFileSync(join(folder, sample));
    const current = () => fs.readFileSync(join(root, host));
    fs.writeFileSync(join(root, host), original);

    const init = run("init");
    const isConflict = init.status === 1 && init.stdout.includes("  conflict  ");
    // Every original line must still be there, in order. New regions may stand among regions that were there before.
    const lines = current().toString("latin1").split("\n").values();
    const keepsBytes = original.includes("anamnesis:region id=")
      ? original
          .toString("latin1")
          .split("\n")
          .every((line) => {
            for (let next = lines.next(); !next.done; next = lines.next()) if (next.value === line) return true;
            return false;
          })
      : current().subarray(0, original.length).equals(original);
    const passes = isConflict || (init.status === 0 && run("check").status === 0);
    const isRestored = run("undo").status === 0 && current().equals(original);

    totals.runs++;
    if (isConflict) totals.conflicts++;
    if (!(keepsBytes && passes && isRestored)) {
      totals.failures++;
      console.log(`${sample} as ${host}:`, { keepsBytes, passes, isRestored });
    }
    fs.rmSync(root, { recursive: true });
  }
}
console.log(totals);
process.exitCode = totals.failures > 0 ? 1 : 0;
