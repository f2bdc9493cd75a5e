"""A long session with the official MCP client. It prints what it saw as JSON, and session.mjs does the same.

Usage: session.py CONFIG MODE, where CONFIG is as for call.py.
"""

import asyncio
import json
import sys
from pathlib import Path
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitRequestParams, ElicitResult


async def pages(client: Client, tool: str, arguments: dict[str, Any]) -> list[Any]:
    """The details of each page's first record."""
    details, offset = [], 0
    while offset is not None:
        result = await client.call_tool(tool, {**arguments, "offset": offset})
        details.append(result.structured_content["records"][0]["details"])
        offset = result.structured_content["page"]["next_offset"]
    return details


async def session(config: str, mode: str) -> None:
    server = json.loads(config)["mcpServers"]["files"]
    seen: dict[str, Any] = {"asked": [], "progress": []}

    async def decline_then_approve(
        context: object, params: ElicitRequestParams
    ) -> ElicitResult:
        seen["asked"].append(params.message)
        if len(seen["asked"]) == 1:
            return ElicitResult(action="decline")
        return ElicitResult(action="accept", content={"approve": True})

    async def note(progress: float, total: float | None, message: str | None) -> None:
        seen["progress"].append({"progress": progress, "message": message})

    async with httpx2.AsyncClient(trust_env=False, timeout=60) as http:
        transport = (
            streamable_http_client(server["url"], http_client=http)
            if "url" in server
            else StdioServerParameters(**server)
        )
        async with Client(
            transport, mode=mode, elicitation_callback=decline_then_approve
        ) as client:
            await client.list_tools()
            seen["listed"] = await pages(client, "list_files", {"folder": "Jobs"})
            seen["read"] = await pages(client, "file_contents", {"file": "Lease.txt"})
            found = await client.call_tool(
                "search_files", {"query": "brackets"}, progress_callback=note
            )
            planned = await client.call_tool("triage_folder", {})
            declined = await client.call_tool(
                "move_file", {"file": "INV-1.txt", "to": "Jobs"}
            )
            approved = await client.call_tool(
                "apply_plan", {"plan": planned.structured_content["plan"]}
            )
    results = {"found": found, "declined": declined, "approved": approved}
    seen |= {name: result.structured_content for name, result in results.items()}
    print(json.dumps(seen))


if __name__ == "__main__":
    asyncio.run(session(Path(sys.argv[1]).read_text(), sys.argv[2]))
