import { expect, test } from "vitest";
import { hooked, installed, lines, Sandbox } from "../support/sandbox.js";

const CODE = {
  "src/db.ts": "export const db = 1;\n",
  "src/api/routes.ts": "export const routes = 2;\n",
  "package.json": JSON.stringify({ scripts: { lint: "eslint .", test: "vitest" } }),
};

function repository(instructions, file = "AGENTS.md") {
  const project = new Sandbox({ ...CODE, [file]: instructions });
  project.commit();
  return project;
}

const stale = (project) => project.json("doctor").findings.filter(({ code }) => code === "stale-reference");

test("a renamed file is a warning with its commit, and the repair rewrites it only when asked", () => {
  const project = repository(lines("# Notes", "", "Queries go in `src/db.ts`, not in `src/db.tsx`."));
  project.git("mv", "src/db.ts", "src/database.ts");
  const commit = project.commit();
  expect(project.json("doctor --fix")).toMatchObject({
    status: 0,
    findings: [
      { severity: "warning", file: "AGENTS.md", line: 3, path: "src/db.ts", renamedTo: "src/database.ts", commit },
    ],
  });
  project.ok("doctor --repair rename");
  expect(project.read("AGENTS.md")).toContain("go in `src/database.ts`, not in `src/db.tsx`.");
  expect(stale(project)).toEqual([]);
});

test.each([
  ["CLAUDE.md", "See [the routes](src/api/routes.ts).", "src/api/routes.ts"],
  ["AGENTS.md", "Handlers live in src/api/ and nowhere else.", "src/api"],
  ["src/AGENTS.md", "Start at `api/routes.ts`.", "src/api/routes.ts"],
  [".cursor/rules/api.mdc", "Start at `src/api/routes.ts:12`.", "src/api/routes.ts"],
  [".claude/rules/lint.md", "```sh\nnpm run lint\n```", "package.json#scripts/lint"],
])("a deletion is found in %s: %s", (file, text, path) => {
  const project = repository(`${text}\n`, file);
  project.remove("src/api");
  project.write("package.json", JSON.stringify({ scripts: { test: "vitest" } }));
  const commit = project.commit();
  const found = stale(project);
  expect(found).toMatchObject([{ file, path, commit }]);
  expect(found[0]).not.toHaveProperty("renamedTo");
});

test("a folder and a chain of renames are followed to today's name", () => {
  const project = repository("Handlers live in `src/api/`.\n");
  project.git("mv", "src/api", "src/http");
  project.commit();
  project.git("mv", "src/http", "src/web");
  project.commit();
  project.ok("doctor --repair rename");
  expect(project.read("AGENTS.md")).toBe("Handlers live in `src/web/`.\n");
});

test("examples, ignored files, lines written after the deletion and silenced lines are left alone", () => {
  const project = repository(
    lines(
      "Name it like `src/widget.ts`.",
      "The build writes `src/db.ts`.",
      "Once `src/api/routes.ts`. <!-- anamnesis:ignore -->",
    ),
  );
  project.remove("src");
  project.write(".gitignore", "db.ts\n");
  project.commit();
  project.write("AGENTS.md", `${project.read("AGENTS.md")}Never bring back \`src/api/\`.\n`);
  project.commit();
  expect(stale(project)).toEqual([]);
});

test("managed text is searched too", () => {
  const project = installed(CODE);
  project.fragment("rules", "Queries go in `src/db.ts`.\n", { version: 2 });
  project.ok("update --apply");
  project.commit();
  project.remove("src/db.ts");
  project.commit();
  expect(stale(project)).toMatchObject([{ file: "AGENTS.md", path: "src/db.ts" }]);
});

test("the hook warns, and lets the commit through, when it moves what the instructions name", () => {
  const project = hooked({ ...CODE, "AGENTS.md": "Queries go in `src/db.ts`. Run `npm run lint`.\n" });
  project.git("mv", "src/db.ts", "src/database.ts");
  project.write("package.json", "{}");
  const { status, output } = project.spawn("git", ["commit", "--quiet", "-am", "Move"]);
  expect(status).toBe(0);
  expect(output).toMatch(/stale-reference.*src\/db\.ts.*src\/database\.ts/);
  expect(output).toMatch(/stale-reference.*lint/);
  project.remove("src/api");
  expect(project.spawn("git", ["commit", "--quiet", "-am", "Other"])).toMatchObject({ status: 0, output: "" });
});
