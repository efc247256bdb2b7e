import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { readMessage, writeMessage } from "./messages.js";

const SERVER = fileURLToPath(new URL("warm-server.js", import.meta.url));

/** Named pipes can be read without the event loop, and the server ends when this process closes them. */
function connect(command) {
  const folder = fs.mkdtempSync(join(tmpdir(), "anamnesis-pipes-"));
  execFileSync("mkfifo", ["requests", "replies"], { cwd: folder });
  spawn("sh", ["-c", 'exec "$@" 3<requests 4>replies', "sh", process.execPath, SERVER, command], {
    cwd: folder,
    env: { PATH: process.env.PATH },
    stdio: ["ignore", "ignore", "inherit"],
  }).unref();
  const pipes = {
    requests: fs.openSync(join(folder, "requests"), "w"),
    replies: fs.openSync(join(folder, "replies"), "r"),
  };
  fs.rmSync(folder, { recursive: true });
  return pipes;
}

let pipes;

/** As `spawnSync` of Node on `command`, without the cost of starting either. */
export function runWarm(command, args, { cwd, env, input }) {
  pipes ??= connect(command);
  writeMessage(pipes.requests, { args, cwd, env, input });
  const reply = readMessage(pipes.replies);
  if (reply) return reply;
  pipes = undefined;
  throw new Error(`The command crashed: ${args.join(" ")}`);
}
