import { MANAGED_FILE_BYTES } from "../tree/limits.js";
import { parseJson } from "./json.js";

/** What the formats of the JSON files that anamnesis writes for itself have in common. */
export const STORED_JSON = {
  limit: MANAGED_FILE_BYTES,
  parse: parseJson,
  version: { field: "schemaVersion", supported: ["1"] },
};
