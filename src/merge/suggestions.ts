import type { Sides } from "./three-way.js";

export interface Suggestion {
  readonly kind: string;
  readonly label: string;
  readonly text: string;
}

export function suggestResolutions(_hunk: Sides): Suggestion[] {
  return [];
}
