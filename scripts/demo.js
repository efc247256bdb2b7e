import { spawnSync } from "node:child_process";
import { COMMAND, demoProject } from "./demo-project.js";

const root = demoProject();
spawnSync(process.execPath, [COMMAND, "update", "--apply"], { cwd: root, stdio: "inherit" });
console.log(`\nThe scratch repository is ${root}`);
