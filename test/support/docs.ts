import fs from "node:fs";
import { join, sep } from "node:path";
import { CHECKOUT } from "./sandbox.js";

export const PAGES = [
  "README.md",
  ...fs
    .readdirSync(join(CHECKOUT, "docs"), { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name.replaceAll(sep, "/")}`),
];

export const textOf = (page) => fs.readFileSync(join(CHECKOUT, page), "utf8");

/** The code blocks of a page that are in one language. */
export const examplesIn = (page, language) =>
  Array.from(textOf(page).matchAll(/^```(\w+)\n([^]*?)^```$/gm)).flatMap(([, given, code]) =>
    given === language ? [code] : [],
  );

export const exampleIn = (page, language, index = 0) => examplesIn(page, language)[index];
