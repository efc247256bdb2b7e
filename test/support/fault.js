// Preloaded into the built command: FAULT=kill:AGENTS.md or FAULT=ENOSPC:AGENTS.md strikes as that file is put in place.
import fs from "node:fs";

const [fault, name] = process.env.FAULT.split(":");
const rename = fs.renameSync;
let hasStruck = false;

fs.renameSync = (from, to) => {
  if (hasStruck || !to.endsWith(`/${name}`)) return rename(from, to);
  hasStruck = true;
  if (fault === "kill") process.kill(process.pid, "SIGKILL");
  throw Object.assign(new Error(fault), { code: fault });
};
