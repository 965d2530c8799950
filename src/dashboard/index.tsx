import type { ReactNode } from "react";
import { refresh } from "./engine.js";
import { Memory } from "./memory.js";
import { Overview } from "./overview.js";
import { Button, TabsList, TabsTrigger, useState } from "./sdk.js";
import { Setup } from "./setup.js";
import { Tools } from "./tools.js";
import { Traces } from "./traces.js";
import "./page.css";

const VIEWS = { Overview, Tools, "Set-up": Setup, Memory, Traces };
type ViewName = keyof typeof VIEWS;

function Page(): ReactNode {
  const [shown, setShown] = useState<ViewName>("Overview");
  const View = VIEWS[shown];
  return (
    <div className="talaria talaria-stack">
      <div className="talaria-row talaria-bar">
        <TabsList role="tablist">
          {(Object.keys(VIEWS) as ViewName[]).map((name) => (
            <TabsTrigger
              key={name}
              role="tab"
              aria-selected={name === shown}
              active={name === shown}
              onClick={() => setShown(name)}
            >
              {name}
            </TabsTrigger>
          ))}
        </TabsList>
        <Button size="sm" outlined onClick={refresh}>
          Refresh
        </Button>
      </div>
      <View />
    </div>
  );
}

window.__HERMES_PLUGINS__.register("talaria", Page);
