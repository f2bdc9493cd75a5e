"""Makes one tool call with the official MCP client, and prints the result as JSON.

Usage: call.py CONFIG MODE TOOL ARGUMENTS, where CONFIG holds `mcpServers` as assistants write it.
"""

import asyncio
import json
import sys
from pathlib import Path

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client


async def call(config: str, mode: str, tool: str, arguments: str) -> None:
    server = json.loads(config)["mcpServers"]["files"]
    async with httpx2.AsyncClient(
        headers=server.get("headers"), trust_env=False, timeout=60
    ) as http:
        transport = (
            streamable_http_client(server["url"], http_client=http)
            if "url" in server
            else StdioServerParameters(**server)
        )
        async with Client(transport, mode=mode) as client:
            # The client holds each result against the output schema in this list.
            await client.list_tools()
            result = await client.call_tool(tool, json.loads(arguments))
    print(result.model_dump_json(by_alias=True))


if __name__ == "__main__":
    asyncio.run(call(Path(sys.argv[1]).read_text(), *sys.argv[2:]))
