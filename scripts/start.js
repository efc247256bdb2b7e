// npm runs scripts in the package's folder; INIT_CWD is where the user called it from.
await import("./ready.js");
process.chdir(process.env.INIT_CWD ?? ".");
await import("../dist/anamnesis.cjs");
