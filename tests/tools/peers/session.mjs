// session.py's session, with the official TypeScript client. Usage: node session.mjs CONFIG MODE

import { readFileSync } from "node:fs";
import process from "node:process";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [config, mode] = process.argv.slice(2);
const server = JSON.parse(readFileSync(config, "utf8")).mcpServers.files;
const client = new Client(
  { name: "typescript", version: "1" },
  { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode: mode === "legacy" ? mode : { pin: mode } } },
);
/** @type {string[]} */
const asked = [];
/** @type {import("@modelcontextprotocol/client").Progress[]} */
const progress = [];

/**
 * @param {string} name
 * @param {Record<string, unknown>} args
 * @param {import("@modelcontextprotocol/client").CallToolRequestOptions} [options]
 * @returns {Promise<any>}
 */
async function call(name, args, options) {
  return (await client.callTool({ name, arguments: args }, options)).structuredContent;
}

/**
 * The details of each page's first record.
 * @param {string} name
 * @param {Record<string, unknown>} args
 * @returns {Promise<unknown[]>}
 */
async function pages(name, args) {
  const details = [];
  for (let offset = 0; offset !== null; ) {
    const result = await call(name, { ...args, offset });
    details.push(result.records[0].details);
    offset = result.page.next_offset;
  }
  return details;
}

client.setRequestHandler("elicitation/create", (request) =>
  asked.push(request.params.message) === 1 ? { action: "decline" } : { action: "accept", content: { approve: true } },
);
await client.connect(server.url ? new StreamableHTTPClientTransport(new URL(server.url)) : new StdioClientTransport(server));
await client.listTools();
const listed = await pages("list_files", { folder: "Jobs" });
const read = await pages("file_contents", { file: "Lease.txt" });
const onprogress = progress.push.bind(progress);
const found = await call("search_files", { query: "brackets" }, { onprogress, resetTimeoutOnProgress: true });
const planned = await call("triage_folder", {});
const declined = await call("move_file", { file: "INV-1.txt", to: "Jobs" });
const approved = await call("apply_plan", { plan: planned.plan });
await client.close();
process.stdout.write(JSON.stringify({ asked, progress, listed, read, found, declined, approved }));
