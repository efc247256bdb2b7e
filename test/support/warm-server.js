// Runs the built command again and again in one process, each time with fresh modules. Requests are lines of JSON on
// descriptor 3, and replies on 4.
import fs from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { pathToFileURL } from "node:url";
import { runInThisContext } from "node:vm";
import { readMessage, writeMessage } from "./messages.js";

const command = process.argv[2];
const source = join(dirname(command), "command.js");
const start = runInThisContext(fs.readFileSync(source, "utf8"), { filename: source });
let printed;

for (const stream of ["stdout", "stderr"]) {
  process[stream].write = (text) => {
    printed[stream] += text;
    return true;
  };
}

function serve() {
  const request = readMessage(3);
  if (!request) process.exit(0);
  const { args, cwd, env, input = "" } = request;
  printed = { stdout: "", stderr: "" };
  process.chdir(cwd);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.argv = [process.execPath, command, ...args];
  process.exitCode = 0;
  process.stdout.removeAllListeners("error");
  Object.defineProperty(process, "stdin", { value: Readable.from([input]), configurable: true });
  start(createRequire(command), pathToFileURL(source).href);
}

// The moment at which a process of its own would end.
process.on("beforeExit", () => {
  writeMessage(4, { status: process.exitCode, signal: null, ...printed });
  setImmediate(serve);
});
serve();
