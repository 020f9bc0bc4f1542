"""MCP for agents, and HTTP for services. Both need the extra `server`."""
