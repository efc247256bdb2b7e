import { expect, test } from "vitest";
import { APPLY, withCapabilities } from "../support/sandbox.js";

const SETTINGS = ".claude/settings.json";
const FOLDER = ".anamnesis/hooks/team";
const hook = (source, event = "Stop") => ({ type: "executable_hook", event, source, timeout: 5 });

function withHooks(...more) {
  const sources = { "stop.sh": "#!/bin/sh\necho ran\n", "start.sh": "#!/bin/sh\n" };
  return withCapabilities([hook("stop.sh"), ...more], sources, { tools: ["claude-code"] });
}

function editTimeout(project) {
  const settings = JSON.parse(project.read(SETTINGS));
  settings.hooks.Stop[0].hooks[0].timeout = 77;
  project.write(SETTINGS, JSON.stringify(settings));
}

const runHook = (project) =>
  project.spawn("sh", ["-c", JSON.parse(project.read(SETTINGS)).hooks.Stop[0].hooks[0].command]).output;

test("an edited hook still runs once it is dropped, and once its fragment is removed", () => {
  const project = withHooks(hook("start.sh", "SessionStart"));
  editTimeout(project);
  project.fragment("team", "", { version: 2, capabilities: [hook("start.sh", "SessionStart")] });
  project.ok(APPLY);
  expect(runHook(project)).toBe("ran\n");
  expect(project.ok("remove team")).toContain("still runs it");
  expect(runHook(project)).toBe("ran\n");
  expect(project.exists(`${FOLDER}/start.sh`)).toBe(false);
  expect(project.json("doctor").codes).toEqual([]);
});

test("an edited hook keeps its script when its adapter is switched off", () => {
  const project = withHooks();
  editTimeout(project);
  project.agentfile([{ id: "team", version: 1, adapters: { "claude-code": false } }], { tools: ["claude-code"] });
  project.ok(APPLY);
  project.run("doctor --fix");
  expect(runHook(project)).toBe("ran\n");
});

test("an edited script that is released is said to run no more", () => {
  const project = withHooks();
  project.edit(`${FOLDER}/stop.sh`, "ran", "mine");
  expect(project.json("remove team").findings).toContainEqual(
    expect.objectContaining({ file: `${FOLDER}/stop.sh`, message: expect.stringContaining("no hook runs it") }),
  );
});

test.each(["script-from-git", "unregister"])("doctor finds a hook whose script is gone, and %s mends it", (repair) => {
  const project = withHooks();
  editTimeout(project);
  project.commit();
  project.ok("remove team");
  project.remove(FOLDER);
  expect(project.json("doctor").codes).toEqual(["hook-dangling"]);
  expect(project.json(`doctor --repair ${repair}`).codes).toEqual([]);
  if (repair === "script-from-git") expect(runHook(project)).toBe("ran\n");
});
