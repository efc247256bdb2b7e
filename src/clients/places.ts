const INSTRUCTIONS = [
  /(?:^|\/)(?:AGENTS(?:\.override)?\.md|CLAUDE(?:\.local)?\.md|GEMINI\.md|\.cursorrules)$/,
  /(?:^|\/)\.(?:claude|cursor|codex|agents|gemini|opencode)\/(?:rules|skills?|commands?|agents?)\/.*\.(?:mdc?|toml)$/,
  /(?:^|\/)\.github\/(?:copilot-instructions|(?:instructions|prompts|agents|skills)\/.*)\.md$/,
];

/** Whether some client loads the file at `path` as instructions. */
export const isInstructionFile = (path: string): boolean => INSTRUCTIONS.some((pattern) => pattern.test(path));
