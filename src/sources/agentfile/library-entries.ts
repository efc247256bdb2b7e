import type { DocumentProblem } from "../../io/documents/schema-errors.js";
import type { Path } from "../../io/documents/values.js";
import type { AgentfileDocument, LibraryEntry } from "../../io/generated/agentfile.js";
import { holdsCredentials, isRefName, isUsableAddress } from "../../io/git/remote.js";
import { findPathFlaw } from "../../io/tree/paths.js";

export type GitEntry = LibraryEntry & { readonly git: string };

export const isGitEntry = (entry: LibraryEntry): entry is GitEntry => entry.git !== undefined;

export const listGitEntries = ({ libraries = [] }: AgentfileDocument): GitEntry[] => libraries.filter(isGitEntry);

/** What the lock calls the places that the Agentfile does not name. */
const RESERVED_NAMES = ["project", "folder", "bundled", "built-in", "inherited"];

/** No message repeats a value, since that may be the credential. */
export function findLibraryProblems({ name, git, ref, path, dir }: LibraryEntry, at: Path): DocumentProblem[] {
  const problems: DocumentProblem[] = [];
  const add = (field: string, code: DocumentProblem["code"], message: string, hint: string) =>
    problems.push({ code, message, hint, path: [...at, field] });

  if (RESERVED_NAMES.includes(name))
    add("name", "schema-constraint-failed", "The lock uses this name for something else.", "Choose another name.");
  if (dir === undefined ? git === undefined : (git ?? ref ?? path) !== undefined) {
    const message = "A library has either `git`, with `ref` and `path`, or `dir`.";
    add("name", "schema-constraint-failed", message, "Give one of the two.");
  }
  if (git !== undefined && holdsCredentials(git)) {
    const hint = "Take them out. git's credential helpers and SSH keys work as they do for a clone.";
    add("git", "library-credentials", "This address holds credentials, which would be committed.", hint);
  } else if (git !== undefined && !isUsableAddress(git)) {
    const hint = "Use https://, http://, ssh://, git://, file://, user@host:path or a repository's folder.";
    add("git", "library-invalid", "This is not the address of a git repository.", hint);
  }
  if (ref !== undefined && !isRefName(ref))
    add("ref", "library-invalid", "This cannot be a git ref.", "Give a branch, a tag or a commit.");
  if (path !== undefined && findPathFlaw(path))
    add("path", "path-unsafe", "This path is no folder of the repository.", "Give it from the repository's top.");
  if (dir !== undefined && /\p{Cc}/u.test(dir))
    add("dir", "path-unsafe", "This path holds a control character.", "Write each \\ in it as /.");
  return problems;
}
