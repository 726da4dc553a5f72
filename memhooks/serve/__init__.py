"""The MCP server and the viewer."""
