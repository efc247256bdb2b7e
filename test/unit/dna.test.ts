import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { validateDocument } from "../../dist/index.js";
import { compileIr, mergeLayers } from "../../src/policy/dna/compile.js";
import { parseCondition } from "../../src/policy/dna/conditions.js";
import { DNA } from "../../src/policy/dna/format.js";
import { compileScope } from "../../src/policy/dna/scopes.js";
import { listGuidance } from "../../src/policy/dna/sentences.js";
import { readDocument } from "../../src/io/documents/pipeline.js";
import { attract, gene, layer, threshold } from "../support/dna.js";

const merged = (...values) =>
  mergeLayers(values.map((value) => readDocument(DNA, `${value.id}.yaml`, Buffer.from(JSON.stringify(value)))));
const compiled = (values, situation = {}, given = {}) =>
  compileIr(merged(...values), { contexts: [], ...situation }, new Map(Object.entries(given)));

describe("a layer", () => {
  const roles = { r: { description: "d" } };
  const step = (id, fields) => ({ id, role: "r", ...fields });
  const flow = (steps, fields) => ({ roles, workflow: { name: "w", steps, ...fields } });
  const g = { genes: { g: gene(attract("x")) } };
  const role = (fields) => ({ ...g, roles: { r: { description: "d", ...fields } } });
  const STEP = "/workflow/steps/0";

  test.each([
    [{ genes: undefined }, "schema-required-property@/genes"],
    [{ version: "1.0" }, "schema-version-unsupported@/version"],
    [{ type: "team" }, "schema-constraint-failed@/type"],
    [{ cascade: {} }, "?dna-doubtful@/cascade/inherits"],
    [{ cascade: { inherits: [] }, metadata: { any: 1 } }],
    [
      { later: 1, genes: { g: gene({ ...attract("x"), later: 1 }) } },
      "?schema-unknown-property@/genes/g/codons/0/later",
      "?schema-unknown-property@/later",
    ],
    ...["a", "A1", "1a", "ninechars"].map((namespace) => [{ namespace }, "schema-constraint-failed@/namespace"]),
    [
      { genes: { g: { description: " ", codons: [] } } },
      "schema-constraint-failed@/genes/g/description",
      "schema-constraint-failed@/genes/g/codons",
    ],
    [
      { genes: { g: gene({ type: "weight", a: "a", b: "b", ratio: 1.1 }) } },
      "schema-constraint-failed@/genes/g/codons/0/ratio",
    ],
    [{ genes: { g: gene({ type: "sense", signal: "s" }) } }, "schema-required-property@/genes/g/codons/0/response"],
    [{ genes: { g: gene(threshold("")) } }, "schema-constraint-failed@/genes/g/codons/0/condition"],
    [{ genes: { g: gene({ type: "atract", target: "x" }) } }, "schema-constraint-failed@/genes/g/codons/0/type"],
    [
      { contexts: { c: { modifiers: [{ gene: "g", action: "amplify" }] } } },
      "dna-gene-unknown@/contexts/c/modifiers/0/gene",
    ],
    [{ contexts: { c: { activate_genes: ["g"] } } }, "dna-gene-unknown@/contexts/c/activate_genes/0"],
    [
      { ...g, contexts: { c: { modifiers: [{ gene: "g", action: "amplify", factor: 0 }] } } },
      "schema-constraint-failed@/contexts/c/modifiers/0/factor",
    ],
    [
      { ...g, contexts: { c: { modifiers: [{ gene: "g", action: "suppress", factor: 2 }] } } },
      "?dna-doubtful@/contexts/c/modifiers/0/factor",
    ],
    [
      { ...g, contexts: { c: { activate_genes: ["g"], deactivate_genes: ["g"] } } },
      "dna-contradiction@/contexts/c/deactivate_genes/0",
    ],
    [{ roles: { r: {} } }, "schema-required-property@/roles/r/description"],
    [{ roles: { "../r": roles.r } }, "schema-constraint-failed@/roles/..~1r"],
    [{ roles: { a_b: roles.r, "A-b": roles.r } }, "dna-duplicate@/roles/A-b"],
    [
      role({ tool_permissions: { allow: ["Reed", "mcp__db__*"] }, model: "gpt" }),
      "?dna-tool-unknown@/roles/r/tool_permissions/allow/0",
      "?dna-doubtful@/roles/r/model",
    ],
    [
      role({ scope: { write: [""] }, instructions: [""] }),
      "schema-constraint-failed@/roles/r/scope/write/0",
      "schema-constraint-failed@/roles/r/instructions/0",
    ],
    [role({ activates_genes: ["g"], suppresses_genes: ["g"] }), "dna-contradiction@/roles/r/suppresses_genes/0"],
    [role({ suppresses_genes: ["h"], output_schema: "A table" }), "dna-gene-unknown@/roles/r/suppresses_genes/0"],
    [role({ output_schema: { path: "../x" } }), "path-unsafe@/roles/r/output_schema/path"],
    [flow([]), "schema-constraint-failed@/workflow/steps"],
    [flow([step("a"), step("a")]), "dna-duplicate@/workflow/steps/1/id"],
    [flow([step("a", { role: "x" })]), `dna-role-unknown@${STEP}/role`],
    [flow([step("a", { depends_on: ["x"] })]), `dna-step-unknown@${STEP}/depends_on/0`],
    [flow([step("a", { depends_on: ["a"] })]), `dna-cycle@${STEP}/depends_on/0`],
    [
      flow([step("a", { depends_on: ["b"] }), step("b", { depends_on: ["a"] })]),
      `dna-cycle@${STEP}/depends_on/0`,
      "dna-cycle@/workflow/steps/1/depends_on/0",
    ],
    [
      flow([step("a", { handoff: { consumes: [{ type: "state", from: "x" }] } })]),
      `dna-step-unknown@${STEP}/handoff/consumes/0/from`,
    ],
    [
      flow([step("a", { handoff: { consumes: [{ type: "state", from: "b" }] } }), step("b")]),
      `?dna-doubtful@${STEP}/handoff/consumes/0/from`,
    ],
    [
      flow([step("a", { handoff: { produces: [{ type: "file" }] } })]),
      `schema-required-property@${STEP}/handoff/produces/0/description`,
    ],
    [
      flow([step("a", { checkpoints: [{ assert: "mine" }] })]),
      `schema-required-property@${STEP}/checkpoints/0/command`,
    ],
    [
      flow([step("a", { run_if: "on Fridays", prompt: "{{x}} ${{ a.b }}" })]),
      `?dna-doubtful@${STEP}/run_if`,
      `?dna-variable-undeclared@${STEP}/prompt`,
    ],
    [
      flow([step("a")], { transitions: [{ from: "a", to: "x", condition: "fail" }] }),
      "dna-step-unknown@/workflow/transitions/0/to",
    ],
    [
      flow([step("a")], { transitions: [{ from: "a", to: "a", condition: "maybe" }] }),
      "schema-constraint-failed@/workflow/transitions/0/condition",
    ],
    [flow([step("a")], { retry_policy: { retry_from: "x" } }), "dna-step-unknown@/workflow/retry_policy/retry_from"],
    [flow([step("a")], { max_rounds: 0 }), "schema-constraint-failed@/workflow/max_rounds"],
    [flow([step("a")], { retry_policy: { max_retries: 2 }, max_rounds: 2 }), "dna-contradiction@/workflow/max_rounds"],
    [{ ...flow([step("a")]), workflows: {} }, "dna-contradiction@/workflows"],
    ...[{}, { command: "x", url: "y" }].map((fields) => [
      { mcp: { s: { description: "d", ...fields } } },
      "schema-constraint-failed@/mcp/s",
    ]),
    [
      { epigenetic: { markers: [{ id: "m", timestamp: "2026-02-30", effects: [] }] } },
      "schema-constraint-failed@/epigenetic/markers/0/timestamp",
    ],
  ])("with %j", (fields, ...expected) => {
    const { findings } = validateDocument({ type: "intent-dna", source: JSON.stringify(layer("a", fields)) });
    expect(
      findings.map(({ severity, code, pointer }) => `${severity === "error" ? "" : "?"}${code}@${pointer}`),
    ).toEqual(expected);
  });
});

describe("the cascade", () => {
  const at = (id, type, priority, ...inherits) => layer(id, { type, cascade: { priority, inherits } });

  test("goes by priority, then from parent to child, then by type and path", () => {
    const { layers, findings } = merged(
      at("a", "personal"),
      at("b", "project", 100, "project:d"),
      at("c", "task", 10),
      at("d", "project", undefined, "e"),
      at("e", "enterprise"),
      at("f", "project"),
    );
    expect(layers.map(({ value }) => value.id).join("")).toBe("cedbfa");
    expect(findings).toEqual([]);
  });

  test("refuses an unknown parent, a circle and two layers with one id", () => {
    const { findings } = merged(
      at("a", "project", 1, "b"),
      at("b", "project", 1, "a", "enterprise:a"),
      at("c", "task"),
      at("c", "task"),
    );
    expect(findings.map(({ code }) => code)).toEqual(["dna-duplicate", "dna-parent-unknown", "dna-cycle", "dna-cycle"]);
  });

  test("joins thresholds, replaces the other codons as a whole, and says where each is from", () => {
    const { constraints } = compiled([
      layer("low", {
        type: "enterprise",
        genes: { g: gene(threshold("a == false"), attract("old")), h: gene(attract("kept")) },
      }),
      layer("high", { genes: { g: gene(threshold("a == false"), attract("new")), h: gene(threshold("b >= 80")) } }),
    ]);
    expect(constraints).toMatchObject([
      { violatedWhen: { fact: "a", operator: "==", value: true }, layer: "low", file: "low.yaml", line: 1 },
      { violatedWhen: { fact: "b", operator: "<", value: 80 }, layer: "high" },
      { target: "new", layer: "high" },
      { target: "kept", layer: "low" },
    ]);
  });

  test("replaces a context whole, and warns of the overrides that go with it", () => {
    const low = layer("low", {
      type: "enterprise",
      contexts: { c: { threshold_overrides: [{ condition: "tests == false" }] } },
    });
    expect(compiled([low], { contexts: ["c"] }).constraints).toMatchObject([
      { reading: "trigger", violatedWhen: { value: false }, response: "block" },
    ]);
    const both = [low, layer("high", { contexts: { c: {} } })];
    expect(compiled(both, { contexts: ["c"] }).constraints).toMatchObject([]);
    expect(merged(...both).findings).toMatchObject([{ code: "dna-doubtful", file: "high.yaml" }]);
  });

  test("puts a namespace before a layer's own roles and workflows, and leaves another's role as it is named", () => {
    const steps = ["mine", "shared"].map((role) => ({ id: role, role }));
    const { roles, workflows } = compiled([
      layer("a", { roles: { shared: { description: "d" }, mine: { description: "d" } } }),
      layer("b", {
        namespace: "ns",
        roles: { mine: { description: "d" } },
        workflows: { dev_flow: { name: "dev-flow", steps } },
      }),
    ]);
    expect(roles.map(({ name }) => name)).toEqual(["shared", "mine", "ns_mine"]);
    expect(workflows).toMatchObject([
      { key: "ns_dev_flow", name: "ns_dev-flow", steps: [{ id: "mine", role: "ns_mine" }, { role: "shared" }] },
    ]);
  });

  test("lets no layer, context, role, marker or variable remove a lower layer's threshold", () => {
    const name = fc.constantFrom("g", "h");
    const modifiers = fc.array(
      fc.record({ gene: name, action: fc.constantFrom("amplify", "suppress", "activate", "deactivate") }),
      { maxLength: 3 },
    );
    const codon = fc.constantFrom(
      attract("x"),
      threshold("a == false"),
      threshold("a == true"),
      threshold("n >= {{least}}"),
      threshold("be kind"),
    );
    const anyLayer = fc.record({
      type: fc.constantFrom("species", "enterprise", "project", "personal", "context", "task"),
      cascade: fc.record({ priority: fc.option(fc.nat(3), { nil: undefined }), inherits: fc.constant([]) }),
      genes: fc.dictionary(
        name,
        fc.array(codon, { minLength: 1, maxLength: 3 }).map((codons) => gene(...codons)),
      ),
      contexts: fc.record({
        c: fc.record({
          modifiers,
          deactivate_genes: fc.subarray(["g", "h"]),
          threshold_overrides: fc.constant([{ condition: "a == false", response: "log" }]),
        }),
      }),
      roles: fc.record({ r: fc.record({ description: fc.constant("d"), suppresses_genes: fc.subarray(["g", "h"]) }) }),
      variables: fc.record({ least: fc.nat(100) }),
      epigenetic: modifiers.map((effects) => ({ markers: [{ id: "m", timestamp: "2026-01-01", effects }] })),
    });
    const situation = fc.record({
      contexts: fc.subarray(["c"]),
      role: fc.constantFrom("r", undefined),
      now: fc.constant(Date.UTC(2026, 1)),
    });
    const property = fc.property(fc.array(anyLayer, { minLength: 1, maxLength: 4 }), situation, (drawn, where) => {
      const layers = drawn.map((fields, index) => layer(`l${index}`, fields));
      const ir = compiled(layers, where, { least: "0" });
      const blocking = ir.constraints
        .filter(({ reading, response }) => reading === "invariant" && response === "block")
        .map(({ condition }) => condition);
      const written = layers.flatMap(({ genes, variables }) =>
        Object.values(genes).flatMap(({ codons }) =>
          codons.flatMap(({ condition }) => condition?.replace("{{least}}", variables.least) ?? []),
        ),
      );
      expect(new Set(blocking)).toEqual(new Set(written));
      expect(listGuidance(ir).limits.length).toBeGreaterThanOrEqual(new Set(written).size);
    });
    fc.assert(property, { seed: 1, numRuns: 150 });
  });
});

describe("a gene's level", () => {
  const levelled = layer("a", {
    genes: { g: gene(attract("x")) },
    contexts: {
      up: { modifiers: [{ gene: "g", action: "amplify" }] },
      down: { modifiers: [{ gene: "g", action: "suppress", factor: 0.3 }] },
      off: { deactivate_genes: ["g"] },
    },
    roles: { keen: { description: "d", activates_genes: ["g"] }, lax: { description: "d", suppresses_genes: ["g"] } },
    epigenetic: {
      markers: [
        {
          id: "m",
          timestamp: "2026-01-01T00:00:00",
          decay: 0.5,
          effects: [{ gene: "g", action: "amplify", factor: 3 }],
        },
      ],
    },
  });
  const day = (days) => Date.UTC(2026, 0, 1 + days);

  test.each([
    [{}, 1],
    [{ contexts: ["up", "down"] }, 0.6],
    [{ contexts: ["up"], role: "lax" }, 1],
    [{ contexts: ["up"], role: "keen" }, 2],
    [{ contexts: ["off"], role: "keen" }, 1],
    [{ contexts: ["off"] }, 0],
    [{ now: day(-5) }, 3],
    [{ now: day(30) }, 2],
    [{ now: day(210) }, 1],
  ])("in %j is %d", (situation, level) => {
    const { genes, constraints } = compiled([levelled], situation);
    expect(genes[0].level).toEqual(level);
    expect(constraints.length).toEqual(level > 0 ? 1 : 0);
  });
});

test("variables are filled in one pass, from the command line or else the highest layer", () => {
  const { constraints } = compiled(
    [
      layer("a", { variables: { a: "low", b: "low", c: {} }, genes: { g: gene(attract("{{a}} {{ b }} {{c}}")) } }),
      layer("b", { variables: { a: { default: 2 } } }),
    ],
    {},
    { b: "{{a}}$&" },
  );
  expect(constraints[0].target).toBe("2 {{a}}$& {{c}}");
});

test.each([
  ["a==False", { fact: "a", operator: "==", value: false }],
  [" line.rate >= 80% ", { fact: "line.rate", operator: ">=", value: 80 }],
  ['branch != "a b"', { fact: "branch", operator: "!=", value: "a b" }],
  ...["a", "a = 1", "a < b", "a == 1 && b == 2", "never force a push"].map((prose) => [prose, undefined]),
])("the condition %s is %j", (text, expected) => {
  expect(parseCondition(text)).toEqual(expected);
});

test.each([
  [["*.md"], "docs/a.md", false],
  [["**/*"], ".env", true],
  [["src/**/*.{ts,tsx}"], "src/[id]/a.tsx", true],
  [["./docs/"], "docs/a/b", true],
  [["docs"], "docs2/a", false],
  [["**", "!gen/**"], "gen/a", false],
  [[], "a", false],
])("the scope %j holds %s: %s", (globs, path, expected) => {
  expect(compileScope(globs)(path)).toBe(expected);
});
