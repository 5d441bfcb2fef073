// Lends the official TypeScript client to the Go tests. The client holds every answer to its tool's output schema.
//
//   node peer.mjs URL             with the key in QAMESH_API_KEY
//   node peer.mjs COMMAND ARG...
//
// A line in is {id, method, params}, or {cancel: id}. A line out is {id} with one of progress, result and error.
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [command, ...args] = process.argv.slice(2);
const transport = command.startsWith("http://")
  ? new StreamableHTTPClientTransport(new URL(command), { requestInit: { headers: { Authorization: `Bearer ${process.env.QAMESH_API_KEY}` } } })
  : new StdioClientTransport({ command, args, env: process.env });
const client = new Client({ name: "peer", version: "1" });
const say = (message) => console.log(JSON.stringify(message));
// A line that is not protocol ends up here.
client.onerror = (error) => error instanceof SyntaxError || error.name === "ZodError" ? say({ id: 0, error: String(error) }) : undefined;

const methods = {
  connect: () => client.connect(transport).then(() => ({ instructions: client.getInstructions() })),
  listTools: () => client.listTools(),
  listResources: () => client.listResources(),
  readResource: (params) => client.readResource(params),
  callTool: (params, options) => client.callTool(params, undefined, options),
};

const inHand = new Map();
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, cancel } = JSON.parse(line);
  if (cancel) {
    inHand.get(cancel).abort();
    continue;
  }
  inHand.set(id, new AbortController());
  const options = { signal: inHand.get(id).signal, resetTimeoutOnProgress: true, onprogress: ({ message }) => say({ id, progress: message }) };
  methods[method](params, options).then((result) => say({ id, result }), (error) => say({ id, error: String(error) }));
}
await client.close();
