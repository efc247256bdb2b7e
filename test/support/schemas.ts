import { stringify } from "yaml";
import { Sandbox } from "./sandbox.js";

export const named = (name, file = "deepschema.yml") => `.deepwork/schemas/${name}/${file}`;

export const note = (path) => `Note: this file must conform to the DeepSchema at ${path}`;

/** A project whose files may be given as values, which are written as YAML. */
export const withFiles = (files, options) =>
  new Sandbox(
    Object.fromEntries(
      Object.entries(files).map(([path, content]) => [
        path,
        typeof content === "string" || Buffer.isBuffer(content)
          ? content
          : path.endsWith(".json")
            ? JSON.stringify(content)
            : stringify(content),
      ]),
    ),
    options,
  );

/** What `anamnesis hook` answers after a write. `context` is the part that the model sees. */
export function written(project, path, { cwd = ".", env, ...fields } = {}) {
  const payload = {
    hook_event_name: "PostToolUse",
    tool_name: "Write",
    cwd: project.path(cwd),
    tool_input: { file_path: project.path(path) },
  };
  const { status, stdout } = project.run("hook", { env, input: JSON.stringify({ ...payload, ...fields }) });
  const reply = JSON.parse(stdout || "{}");
  return { status, reply, context: reply.hookSpecificOutput?.additionalContext ?? "" };
}

/** Each error of `validate`, as `code@pointer`. */
export const errorsOf = ({ results }) =>
  results.flatMap((result) =>
    [...result.structuralErrors, ...result.semanticErrors].map(({ code, fieldPath }) => `${code}@${fieldPath}`),
  );
