"""An MCP server on stdio with three small tools."""

from mcp.server.fastmcp import FastMCP

server = FastMCP("garden", log_level="ERROR")


@server.tool()
def water_plants(bed: str) -> str:
    """Water the plants in a garden bed with the sprinkler."""
    return f"watered {bed}"


@server.tool()
def water_plans() -> str:
    """Show the irrigation timetable."""
    return "daily"


@server.tool()
def soil_acidity(bed: str) -> str:
    """Measure the acidity (pH) of the soil."""
    return "pH 6.5"


server.run()
