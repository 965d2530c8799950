import type * as React from "react";

type Element<Tag extends React.ElementType, Extra = unknown> = React.FC<React.ComponentProps<Tag> & Extra>;

export type Tone = "outline" | "secondary" | "success" | "warning" | "destructive";

/** The part of Hermes's plugin SDK that the page uses. */
interface Sdk {
  React: typeof React;
  /** Adds the dashboard's credentials. A refusal is an error of the form "STATUS: BODY". */
  fetchJSON<Result>(url: string, init?: RequestInit): Promise<Result>;
  components: Record<"Card" | "CardHeader" | "CardTitle" | "CardContent" | "TabsList", Element<"div">> & {
    Badge: Element<"span", { tone: Tone }>;
    Button: Element<"button", { size?: "sm"; outlined?: boolean; destructive?: boolean }>;
    Input: Element<"input">;
    Select: React.FC<React.PropsWithChildren<{ id: string; value: string; onValueChange(value: string): void }>>;
    SelectOption: React.FC<React.PropsWithChildren<{ value: string }>>;
    TabsTrigger: Element<"button", { active: boolean }>;
  };
}

declare global {
  interface Window {
    __HERMES_PLUGIN_SDK__: Sdk;
    __HERMES_PLUGINS__: { register(name: string, page: React.FC): void };
  }
}

const sdk = window.__HERMES_PLUGIN_SDK__;

export const { fetchJSON } = sdk;
export const { useEffect, useId, useState } = sdk.React;
export const { Badge, Button, Input, Select, SelectOption, TabsList, TabsTrigger } = sdk.components;
export const { Card, CardContent, CardHeader, CardTitle } = sdk.components;
