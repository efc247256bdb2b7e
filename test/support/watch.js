// Preloaded into the built command. It ends the process, with exit code 99, as it opens or lists something in WATCHED.
import fs from "node:fs";

const { existsSync, realpathSync } = fs;

for (const name of ["readFileSync", "readdirSync", "openSync"]) {
  const real = fs[name];
  fs[name] = (path, ...rest) => {
    if (typeof path === "string" && existsSync(path) && realpathSync.native(path).startsWith(process.env.WATCHED))
      process.exit(99);
    return real(path, ...rest);
  };
}
