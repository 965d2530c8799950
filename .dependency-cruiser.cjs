const forbid = (name, from, to) => ({ name, severity: "error", from, to });
const main = (...parts) => `^src/main/(${parts.join("|")})`;
const engine = ["engine\\.ts", "index\\.ts", "turn"];

module.exports = {
  options: { parser: "swc", doNotFollow: { path: "node_modules" }, exclude: "generated|^dist/bundles/" },
  forbidden: [
    forbid("no-cycles", {}, { circular: true }),
    forbid("hosts-on-top", { pathNot: main("hosts/") }, { path: main("hosts/") }),
    forbid("engine-above-the-rest", { pathNot: main("hosts/", ...engine) }, { path: main(...engine) }),
    forbid("scheduler-above-lanes", { pathNot: main("hosts/", "scheduler/", ...engine) }, { path: main("scheduler/") }),
    forbid("lanes-come-as-a-table", { pathNot: main("hosts/", "lanes/", ...engine) }, { path: main("lanes/") }),
    forbid(
      "lanes-apart",
      { path: "^src/main/lanes/([^/]+)/" },
      { path: "^src/main/lanes/[^/]+/", pathNot: "^src/main/lanes/$1/" },
    ),
    forbid("common-at-the-bottom", { path: "^src/common/" }, { path: "^src/(main|workers)/" }),
    forbid("workers-know-no-main", { path: "^src/workers/" }, { path: "^src/main/" }),
    forbid("page-on-top", { pathNot: "^src/dashboard/" }, { path: "^src/dashboard/" }),
    // Compiled code has no type imports left, so any edge here is a run-time one.
    forbid("only-types-from-workers", { path: "^dist/main/" }, { path: "^dist/workers/" }),
    forbid(
      "spawning-in-runtime",
      { path: "^src/", pathNot: main("runtime/") },
      { path: "^child_process$|node_modules/node-pty/" },
    ),
    forbid("sql-in-store", { path: "^src/", pathNot: main("store/") }, { path: "node_modules/libsql/" }),
  ],
};
