// Preloaded into the built command, which then takes NOW for the moment at which it started.
const offset = Date.parse(process.env.NOW) - Date.now();
const now = Date.now;

globalThis.Date = new Proxy(Date, {
  construct: (RealDate, args) => new RealDate(...(args.length > 0 ? args : [now() + offset])),
  get: (RealDate, name) => (name === "now" ? () => now() + offset : RealDate[name]),
});
