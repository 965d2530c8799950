export function tool(name: string, description: string, toolset?: string, parameters: string[] = []) {
  const properties = Object.fromEntries(parameters.map((parameter) => [parameter, { type: "string" }]));
  return { type: "function", function: { name, description, parameters: { type: "object", properties } }, toolset };
}

export const ALWAYS_ON = ["terminal", "read_file"];

/** None of the ranked tools has the name or the words of one in Hermes. */
export const TOOLS = [
  tool("terminal", "Run a shell command.", "terminal", ["command"]),
  tool("read_file", "Read a text file.", "file", ["path"]),
  tool("plan_job", "Schedule a job to run once or repeatedly.", "timers", ["when", "message"]),
  tool("make_art", "Generate an image from a description.", "art", ["description"]),
  tool("forecast", "Get the weather for a city.", "weather", ["city"]),
  tool("convert_currency", "Convert money between currencies.", "finance", ["amount", "target"]),
  tool("find_flights", "Find flights between two airports.", "travel", ["origin", "destination"]),
  tool("book_seat", "Reserve a seat on a flight. Call open_account first.", "travel", ["flight"]),
  tool("open_account", "Authenticate.", "travel", ["token"]),
  tool("send_mail", "Send an email.", "mail", ["recipient", "subject"]),
  tool("track_parcel", "Locate a shipment.", "post", ["waybill"]),
  tool("mcp_issues_create_ticket", "Create a ticket in the tracker.", "mcp-issues", ["title"]),
  tool("mcp_issues_close_ticket", "Close a ticket.", "mcp-issues", ["ticket"]),
  tool("mcp_rail_query", "查询火车票余票", "mcp-rail", ["station"]),
  ...["lamp", "kettle", "printer", "piano", "garage", "aquarium", "sprinkler", "oven"].flatMap((device) => [
    tool(`${device}_start`, `Switch the ${device} on.`, device),
    tool(`${device}_stop`, `Switch the ${device} off.`, device),
  ]),
];
