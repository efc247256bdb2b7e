import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { onTestFinished } from "vitest";
import { CHECKOUT, RULES, Sandbox } from "./sandbox.js";

/** A library in a git repository of its own, with the fragment `rules` committed. */
export class Remote extends Sandbox {
  url = pathToFileURL(this.root).href;
  server;

  constructor() {
    super({}, { name: "library" });
    this.first = this.release("rules", RULES);
  }

  /** Commits a version of a fragment, and gives the commit. */
  release(id, text, manifest = {}) {
    this.fragment(id, text, { at: `fragments/${id}`, ...manifest });
    return this.commit();
  }

  /** Starts a real git HTTP server on loopback, which `url` then names. */
  async serve() {
    this.server = spawn(process.execPath, [join(CHECKOUT, "test/support/git-server.js"), this.home]);
    onTestFinished(() => void this.server.kill());
    const [address] = await once(this.server.stdout, "data");
    this.url = `${String(address).trim()}/library`;
    return this;
  }

  /** Makes it unreachable. */
  async stop() {
    this.remove(".git");
    if (this.server?.kill()) await once(this.server, "exit");
  }
}

/** A version 2 project that has `rules` from `remote`, which it calls `org`. */
export function subscriber(remote, options = {}, entry = {}) {
  const project = new Sandbox({ "AGENTS.md": "# Team notes\n" });
  project.agentfile(["rules"], { version: 2, libraries: [{ name: "org", git: remote.url, ...entry }] });
  project.ok("update --apply", options);
  return project;
}
