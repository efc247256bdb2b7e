// Serves the repositories in a folder on loopback, through `git http-backend`, and prints its address.
// Usage: node git-server.js FOLDER. Below /private/ it wants the user `reader` with the password `sesame`.
import { execFile } from "node:child_process";
import { createServer } from "node:http";

const server = createServer((request, response) => {
  const { pathname, search } = new URL(request.url, "http://localhost");
  if (pathname.startsWith("/private/") && request.headers.authorization !== `Basic ${btoa("reader:sesame")}`) {
    response.writeHead(401, { "www-authenticate": "Basic" }).end();
    return;
  }
  const env = {
    PATH: process.env.PATH,
    GIT_PROJECT_ROOT: process.argv[2],
    GIT_HTTP_EXPORT_ALL: "1",
    PATH_INFO: pathname.replace(/^\/private/, ""),
    QUERY_STRING: search.slice(1),
    REQUEST_METHOD: request.method,
    CONTENT_TYPE: request.headers["content-type"],
    HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
    GIT_PROTOCOL: request.headers["git-protocol"],
  };
  const backend = execFile("git", ["http-backend"], { env, encoding: "buffer" }, (_failure, output) => {
    const end = output.indexOf("\r\n\r\n");
    const head = output.subarray(0, end).toString().split("\r\n");
    const { Status = "200", ...headers } = Object.fromEntries(head.map((line) => line.split(": ")));
    response.writeHead(Number.parseInt(Status), headers).end(output.subarray(end + 4));
  });
  request.pipe(backend.stdin).on("error", () => undefined);
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
