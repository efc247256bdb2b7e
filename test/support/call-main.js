// Calls the built command's `main` without starting a process. `main` is asynchronous and scenarios are not, so it runs
// in a worker thread, which shares this process's working directory and environment, while the test waits.
import { createRequire } from "node:module";
import { PassThrough, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { isMainThread, MessageChannel, receiveMessageOnPort, SHARE_ENV, Worker, workerData } from "node:worker_threads";

const TIMEOUT_MS = 100_000;

if (!isMainThread) {
  const { port, answered } = workerData;
  port.on("message", async ({ args, input }) => {
    const io = { stdin: Readable.from([input]), stdout: new PassThrough(), stderr: new PassThrough() };
    try {
      const status = await createRequire(import.meta.url)("../../dist/command.cjs").main(args, io);
      port.postMessage({
        status,
        signal: null,
        stdout: await text(io.stdout.end()),
        stderr: await text(io.stderr.end()),
      });
    } catch (crash) {
      port.postMessage({ crash });
    }
    Atomics.store(answered, 0, 1);
    Atomics.notify(answered, 0);
  });
}

function startWorker() {
  const { port1, port2 } = new MessageChannel();
  const answered = new Int32Array(new SharedArrayBuffer(4));
  const options = { workerData: { port: port2, answered }, transferList: [port2], env: SHARE_ENV, execArgv: [] };
  new Worker(new URL(import.meta.url), options).unref();
  return { port: port1, answered };
}

function moveTo(cwd, env) {
  process.chdir(cwd);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
}

let worker;

/** Gives what `spawnSync` of the command would. */
export function callMain(args, { cwd, env, input = "" }) {
  const { port, answered } = (worker ??= startWorker());
  const home = { cwd: process.cwd(), env: { ...process.env } };
  moveTo(cwd, env);
  Atomics.store(answered, 0, 0);
  port.postMessage({ args, input });
  Atomics.wait(answered, 0, 0, TIMEOUT_MS);
  moveTo(home.cwd, home.env);

  const reply = receiveMessageOnPort(port)?.message;
  if (reply && !reply.crash) return reply;
  worker = undefined;
  throw new Error(`The command gave no answer: ${args.join(" ")}`, { cause: reply?.crash });
}
