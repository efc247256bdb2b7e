import { isList, isRecord, type Path } from "../../io/documents/values.js";

const PLACEHOLDER = /\{\{[ \t]*([\p{L}_][\p{L}\p{M}\p{N}_-]*)[ \t]*\}\}/gu;

export type VariableValues = ReadonlyMap<string, string>;

/** Fills in one pass, so that a value is never read as a placeholder. A placeholder with no value stays. */
export const fillVariables = (text: string, values: VariableValues): string =>
  text.replace(PLACEHOLDER, (placeholder, name: string) => values.get(name) ?? placeholder);

/** `value` with each string in it filled, but for the fields called `except`. */
export function fillVariablesDeep<T extends object>(
  value: T,
  values: VariableValues,
  except: readonly string[] = [],
): T {
  const copy = structuredClone(value);
  // A YAML alias shares its anchor's value, which must not be filled twice.
  const pending = new Set<object>([copy]);
  for (const parent of pending) {
    for (const key of Object.keys(parent).filter((each) => !except.includes(each))) {
      const inner: unknown = Reflect.get(parent, key);
      if (typeof inner === "object" && inner !== null) pending.add(inner);
      if (typeof inner === "string") Reflect.set(parent, key, fillVariables(inner, values));
    }
  }
  return copy;
}

/** Each placeholder in the strings of `value`, and where it is. */
export function listPlaceholders(value: unknown, at: Path = []): { name: string; at: Path }[] {
  if (typeof value === "string") return Array.from(value.matchAll(PLACEHOLDER), ([, name = ""]) => ({ name, at }));
  return isList(value) || isRecord(value)
    ? Object.entries(value).flatMap(([key, inner]) => listPlaceholders(inner, [...at, key]))
    : [];
}

/** A command that takes its variables from the environment, so that no value can run as code. */
export function toShellCommand(
  command: string,
  values: VariableValues,
): { command: string; env: Record<string, string> } {
  const env: Record<string, string> = {};
  const referToEnv = (text: string, quote: string) =>
    text.replace(PLACEHOLDER, (placeholder, name: string) => {
      const variable = `ANAMNESIS_VALUE_${Object.keys(env).length}`;
      const value = values.get(name);
      if (value === undefined) return placeholder;
      env[variable] = value.replaceAll("\0", "");
      return quote === '"' ? `\${${variable}}` : `${quote}"$${variable}"${quote}`;
    });
  const filled = command.replace(/'[^']*'|"(?:[^"\\]|\\[^])*"|\\[^]|[^'"\\]+/g, (part) =>
    referToEnv(part, /^['"]/.exec(part)?.[0] ?? ""),
  );
  return { command: filled, env };
}
