import { execFile } from "node:child_process";
import { expect, test } from "vitest";
import { BINDINGS, governed, LAYER, never } from "../support/dna.js";
import { COMMAND, expectRefusal, Sandbox } from "../support/sandbox.js";
import { named } from "../support/schemas.js";

const ready = ({ ready: steps }) => steps.map(({ step }) => step).join("+");

/** A committed project that has started a workflow of one step, in the role `r`. */
function begun(step, role = {}, files = {}, fields = {}, ...args) {
  const project = governed(
    {
      roles: { r: { description: "d", ...role } },
      workflow: { name: "w", steps: [{ id: "a", role: "r", ...step }] },
      ...fields,
    },
    files,
  );
  project.commit();
  project.ok(["dna", "run", "start", ...args]);
  return project;
}

test("code-review-pipeline runs from start to finish, with one failed review and a retry", () => {
  const project = new Sandbox({ "package.json": "{}", Makefile: "test:\n\tgrep -q works src/a.js\n" });
  project.ok("dna init --template code-review-pipeline");
  project.commit();
  const started = project.json(["dna", "run", "start", "review-cycle", "--var", "task=the search"]);
  expect(started.ready).toMatchObject([
    { step: "implement", role: "crp_implementer", prompt: expect.stringContaining("Implement the search.") },
  ]);
  expect(project.json("dna run next").ready).toEqual(started.ready);
  expectRefusal(project, "dna run start", { code: "workflow-running" });
  expectRefusal(project, "dna run done review", { code: "step-not-running" });

  expect(project.json("dna run done")).toMatchObject({
    status: 1,
    codes: ["check-failed"],
    run: { steps: [{ state: "running" }, { state: "pending" }] },
  });
  project.write("src/a.js", "works");
  expect(project.json("dna run done --summary ADDED").ready).toMatchObject([
    { step: "review", prompt: expect.stringContaining("> ADDED") },
  ]);
  const retried = project.json("dna run done review --result fail --summary -", {
    input: "No test for an empty query",
  });
  expect(retried).toMatchObject({
    status: 0,
    run: { round: 2 },
    ready: [{ step: "implement", prompt: expect.stringContaining("> No test for an empty query") }],
  });
  expect(ready(project.json("dna run done implement"))).toBe("review");
  expect(project.ok("dna run done review")).toContain("The workflow is done.");
  expect(project.json("dna run status").run).toMatchObject({
    status: "done",
    steps: [{ attempts: 2 }, { attempts: 2, result: "pass" }],
  });
  expectRefusal(project, "dna run done", { code: "workflow-not-running" });
});

test("a run with no retry left fails, and one with a backoff waits", () => {
  expect(begun({}).json("dna run done --result fail")).toMatchObject({
    status: 1,
    codes: ["workflow-failed"],
    run: { status: "failed" },
  });
  const project = begun(
    {},
    {},
    {},
    { workflow: { name: "w", steps: [{ id: "a", role: "r" }], retry_policy: { max_retries: 1, backoff: "linear" } } },
  );
  expect(project.json("dna run done --result error")).toMatchObject({
    status: 0,
    ready: [],
    run: { status: "running", round: 2 },
  });
  project.edit(".anamnesis/state/dna/run.json", /"notBefore": "\d+/, '"notBefore": "2000');
  expect(ready(project.json("dna run next"))).toBe("a");
});

test("a run needs its variables, and no value can run as a command or leave the project", () => {
  const checkpoints = [{ assert: "mine", command: `printf '%s|' {{x}} "<{{x}}>" '<{{x}}>' > out` }];
  const value = `$(touch ran) '"; touch ran`;
  const project = begun({ checkpoints }, {}, {}, {}, "--var", `x=${value}`);
  project.ok("dna run done");
  expect(project.read("out")).toBe(`${value}|<${value}>|<${value}>|`);
  expect(project.exists("ran")).toBe(false);
  expectRefusal(project, "dna run start", { code: "dna-variable-missing", hint: "Add --var x=…" });

  const escaping = begun(
    { handoff: { produces: [{ type: "file", path: "{{x}}", description: "d" }] } },
    {},
    { "../outside": "" },
    {},
    "--var",
    "x=../outside",
  );
  expect(escaping.json("dna run done").codes).toEqual(["output-missing"]);
});

test("checkpoints block or warn, and a post-check is only ever a name", () => {
  const checkpoints = [
    { assert: "clean_working_tree" },
    { assert: "lint_passing", action: "warn", message: "Lint" },
    { assert: "build_passing" },
  ];
  const project = begun({ checkpoints }, { post_checks: ["touch ran"] }, { [BINDINGS]: { checks: { lint: "false" } } });
  project.write("new", "");
  const severities = ({ findings }) => findings.map(({ severity, code }) => `${severity} ${code}`);
  const warnings = ["warning check-failed", "warning check-unbound", "warning check-unbound"];
  expect(severities(project.json("dna run done"))).toEqual(["error check-failed", ...warnings]);
  project.commit();
  expect(severities(project.json("dna run done"))).toEqual(warnings);
  expect(project.exists("ran")).toBe(false);
});

test.each([
  ["a checkpoint", { checkpoints: [{ assert: "no_test_regression" }] }, {}],
  ["a threshold", {}, never("test_regression")],
])("as %s, a regression is more failures than when the run began", (_name, step, fields) => {
  const project = begun(
    step,
    {},
    { [BINDINGS]: { checks: { test: "cat result; false" } }, result: "2 failed" },
    fields,
  );
  project.write("result", "3 failed");
  expect(project.json("dna run done").codes).toEqual(["check-failed"]);
  project.write("result", "2 failed");
  expect(project.json("dna run done").run.status).toBe("done");
});

test("what changed during a step is compared with its role's scope, committed or not", () => {
  const project = begun({}, { scope: { write: ["src/**"] } }, { kept: "", gone: "" });
  project.ok("dna run abort");
  project.write("earlier", "");
  project.ok("dna run start");
  for (const path of ["src/a", "committed"]) project.write(path, "");
  project.commit();
  project.remove("gone");
  expect(project.json("dna run done").findings).toMatchObject(
    ["committed", "gone"].map((file) => ({ code: "scope-exceeded", file })),
  );
  project.ok("dna run done --allow committed --allow gone");
  expect(project.json("dna audit").decisions.map(({ decision }) => decision)).toEqual(["block", "allow", "allow"]);
});

test("a step is done only when its output has its sections, and has passed its DeepSchema's checks and reviews", () => {
  const schema = {
    matchers: ["*.md"],
    requirements: { r: "It MUST." },
    verification_bash_command: ['! grep -q TODO "$1"'],
  };
  const project = begun(
    {},
    { output_schema: { path: "report.md", required_sections: ["Verdict"] } },
    { [named("reports")]: schema },
  );
  const codesWith = (text) => (project.write("report.md", text), project.json("dna run done").codes);
  project.write("unrelated.md", "TODO");
  expect(project.json("dna run done").codes).toEqual(["output-missing"]);
  expect(["# Other", "# Verdict\nTODO", "# Verdict"].map(codesWith)).toEqual([
    ["output-invalid"],
    ["command-failed"],
    ["review-outstanding"],
  ]);
  project.ok(["review", "--pass", project.json("review report.md").reviews[0].id]);
  expect(project.json("dna run done").run.status).toBe("done");
});

test("a second run starts after the step whose file is there, unless it is to be fresh", () => {
  const file = { type: "file", path: "spec.md", description: "d" };
  const steps = [
    { id: "a", role: "r", handoff: { produces: [file] } },
    { id: "b", role: "r", handoff: { consumes: [{ ...file, from: "a" }] } },
  ];
  const project = begun({}, {}, { "spec.md": "" }, { workflow: { name: "w", steps } });
  expect(project.json("dna run status").run.steps.map(({ state }) => state)).toEqual(["reused", "running"]);
  project.ok("dna run abort");
  expect(project.json("dna run status").run.steps.map(({ state }) => state)).toEqual(["reused", "pending"]);
  expect(ready(project.json("dna run start --fresh"))).toBe("a");
});

test("steps that are reported at once all count, and each only once", async () => {
  const ids = ["a", "b", "c", "d"];
  const steps = [...ids.map((id) => ({ id, role: "r" })), { id: "join", role: "r", depends_on: ids }];
  const project = begun({}, {}, {}, { workflow: { name: "w", steps } });
  const report = (id) =>
    new Promise((resolve) =>
      execFile(
        process.execPath,
        [COMMAND, "dna", "run", "done", id],
        { cwd: project.root, env: project.env },
        (failure) => resolve(failure?.code ?? 0),
      ),
    );
  expect((await Promise.all([...ids, "a"].map(report))).sort()).toEqual([0, 0, 0, 0, 2]);
  expect(project.json("dna run status").run.steps.map(({ state, attempts }) => state + attempts)).toEqual([
    ...Array(4).fill("passed1"),
    "running1",
  ]);
});

test("a run can be given up whatever has become of its layer, and a damaged one says what to do", () => {
  const project = begun({});
  project.edit(LAYER, "name: w", "name: other");
  expectRefusal(project, "dna run next", { code: "workflow-unknown", hint: "anamnesis dna run abort" });
  project.remove(LAYER);
  project.ok("dna run abort");
  project.write(".anamnesis/state/dna/run.json", "{");
  expectRefusal(project, "dna run status", { code: "json-malformed", hint: "Delete this file to start afresh." });
});

test("graph draws a workflow for the terminal, and as Mermaid", () => {
  const steps = [{ id: "a" }, { id: 'b"]', depends_on: ["a"], optional: true }, { id: "end", depends_on: ["a"] }].map(
    (step) => ({ role: "r", ...step }),
  );
  const project = governed({
    roles: { r: { description: "d" } },
    workflow: { name: "w", steps, transitions: [{ from: "end", to: "a", condition: "fail" }] },
  });
  expect(project.ok("dna graph").split("\n").slice(2, -1)).toEqual([
    "  ● a    r",
    "  ↓",
    '┌ ● b"]  r, optional',
    "└ ● end  r  on fail → a",
  ]);
  expect(project.ok("dna graph w --format mermaid")).toMatch(
    /^flowchart TD\n[^]*s1\["b#34;\]<br>r, optional"\][^]*s0 --> s2\n {2}s2 -. on fail .-> s0\n$/,
  );
});
