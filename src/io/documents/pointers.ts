import type { Path } from "./values.js";

export const toPointer = (path: Path): string =>
  path.map((key) => `/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");

export const fromPointer = (pointer: string): string[] =>
  pointer
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));

/** `fragments[2].id` */
export const formatPath = (path: Path): string =>
  path.map((key, depth) => (/^\d+$/.test(String(key)) ? `[${key}]` : depth === 0 ? key : `.${key}`)).join("");
