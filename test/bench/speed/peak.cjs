// Preloaded for one untimed run, to learn a command's peak memory.
process.on("exit", () =>
  require("node:fs").writeFileSync(
    process.env.PEAK_FILE,
    String(process.resourceUsage().maxRSS),
  ),
);
