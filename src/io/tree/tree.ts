export type Entry =
  | { readonly kind: "file"; readonly mode: number }
  | { readonly kind: "folder" }
  | { readonly kind: "link"; readonly target: string }
  /** A folder that is a git repository of its own. */
  | { readonly kind: "repository" }
  /** A pipe, socket or device. */
  | { readonly kind: "special" };

/**
 * A read-only view of files. Paths are relative, use `/`, and pass through no link: `resolvePath` gives such a path.
 * The root is "".
 */
export interface Tree {
  entry(path: string): Promise<Entry | undefined>;
  /** The bytes of a file, or undefined if there is no file there. Refuses one of more than `limit` bytes. */
  read(path: string, limit: number): Promise<Buffer | undefined>;
  /** The names in a folder, sorted; none if there is no folder there. */
  list(path: string): Promise<string[]>;
  /** How messages name a path of this tree. */
  name(path: string): string;
  /** Where this tree is another one with changes, and none of them is in `folder`: that other tree. */
  beneath?(folder: string): Tree | undefined;
}
