import { jsonFormat, tomlFormat } from "./entries.js";
import type { FileFormat, FormatName } from "./format.js";
import { markdownFormat } from "./markdown.js";
import { wholeFileFormat } from "./whole-file.js";

export const FILE_FORMATS: Readonly<Record<FormatName, FileFormat>> = {
  markdown: markdownFormat,
  file: wholeFileFormat,
  json: jsonFormat,
  toml: tomlFormat,
};

export const holdsEntries = (format: FormatName): boolean => format === "json" || format === "toml";
