"""A strict scripted provider on loopback that speaks chat completions, Anthropic, Responses and Bedrock."""

import hashlib
import json
import struct
import zlib
from itertools import pairwise

from .model import ScriptedModel

CACHE_READ, CACHE_WRITE = 700, 50


def plain(value):
    """A request as a provider's cache sees it: no markers, no thinking, and a lone text part as its text."""
    if isinstance(value, dict):
        return {key: plain(inner) for key, inner in value.items() if key != "cache_control"}
    if not isinstance(value, list):
        return value
    parts = [plain(part) for part in value if not (isinstance(part, dict) and part.get("type") == "thinking")]
    is_lone_text = len(parts) == 1 and isinstance(parts[0], dict) and parts[0].get("type") == "text"
    return parts[0]["text"] if is_lone_text else parts


def tools_of(request):
    return request.get("toolConfig", request).get("tools", [])


def tool_names(request):
    return [tool.get("function", tool.get("toolSpec", tool)).get("name") for tool in tools_of(request)]


def messages_of(request):
    return request.get("messages", request.get("input"))


def prefix_of(request):
    """Tools, system prompt and messages, in the order that providers cache them."""
    system = request.get("system", request.get("instructions"))
    return [json.dumps(plain(part)) for part in (tools_of(request), system, *messages_of(request))]


def resets(requests):
    """How many of the requests do not start with the one before."""
    prefixes = [prefix_of(request) for request in requests]
    return sum(after[: len(before)] != before for before, after in pairwise(prefixes))


def referenced_tools(value):
    if isinstance(value, list):
        return [name for inner in value for name in referenced_tools(inner)]
    if not isinstance(value, dict):
        return []
    if value.get("type") in ("tool_use", "function_call", "tool_reference"):
        return [value.get("name") or value["tool_name"]]
    if call := value.get("function") or value.get("toolUse"):
        return [call["name"]]
    return referenced_tools(list(value.values()))


def signature(request, position):
    return hashlib.sha256("".join(prefix_of(request)[: position + 2]).encode()).hexdigest()


def events(*payloads):
    return "".join(f"event: {payload['type']}\ndata: {json.dumps(payload)}\n\n" for payload in payloads)


def aws_event(kind, payload):
    fields = {":message-type": "event", ":event-type": kind}
    headers = b"".join(
        struct.pack(f">B{len(name)}sBH{len(value)}s", len(name), name.encode(), 7, len(value), value.encode())
        for name, value in fields.items()
    )
    body = json.dumps(payload).encode()
    prelude = struct.pack(">II", 16 + len(headers) + len(body), len(headers))
    message = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + body
    return message + struct.pack(">I", zlib.crc32(message))


class StrictProvider(ScriptedModel):
    """Refuses a request that names a tool which it lacks, or whose thinking was signed over other bytes."""

    def __init__(self):
        super().__init__()
        self.root = self.url.removesuffix("/v1")
        self.refusals = []
        self.signatures_checked = 0
        self.aws_env = {
            "AWS_ENDPOINT_URL": self.root,
            "AWS_ACCESS_KEY_ID": "scripted",
            "AWS_SECRET_ACCESS_KEY": "scripted",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        # AIAgent's options for each shape. Hermes replays thinking only to a URL that holds "anthropic.com".
        self.shapes = {
            "chat": {},
            "anthropic": {
                "api_mode": "anthropic_messages",
                "model": "claude-x",
                "base_url": f"{self.root}/anthropic.com",
            },
            "responses": {"api_mode": "codex_responses"},
            "bedrock": {"api_mode": "bedrock_converse", "model": "amazon.nova-pro"},
        }

    def clear(self):
        for record in (self.replies, self.requests, self.raw_requests, self.refusals):
            record.clear()
        self.signatures_checked = 0

    def answer(self, path, request):
        if fault := self._fault(request):
            self.refusals.append(fault)
            error = {"type": "error", "error": {"type": "invalid_request_error", "message": fault}}
            return 400, "application/json", json.dumps(error)
        if path.endswith("/chat/completions"):
            return super().answer(path, request)
        reply = self.replies.pop(0) if self.replies else "done"
        reply = reply(request) if callable(reply) else reply
        calls = [{**call, "id": f"call_{next(self._ids)}"} for call in reply] if isinstance(reply, list) else []
        text = "" if calls else reply
        if "/converse-stream" in path:
            return 200, "application/vnd.amazon.eventstream", self._bedrock(text, calls)
        stream = self._anthropic if "/messages" in path else self._responses
        return 200, "text/event-stream", stream(request, text, calls)

    def _fault(self, request):
        if unknown := set(referenced_tools(messages_of(request))) - set(tool_names(request)):
            return f"Unknown tools: {sorted(unknown)}"
        for position, message in enumerate(messages_of(request)):
            for block in message["content"] if isinstance(message.get("content"), list) else ():
                if block.get("type") == "thinking":
                    self.signatures_checked += 1
                    if block["signature"] != signature(request, position):
                        return "Invalid `signature` in `thinking` block"
        return None

    def _anthropic(self, request, text, calls):
        signed = signature(request, len(request["messages"]))
        blocks = [
            (
                {"type": "thinking", "thinking": "", "signature": ""},
                [{"type": "thinking_delta", "thinking": "Hmm."}, {"type": "signature_delta", "signature": signed}],
            ),
            *([({"type": "text", "text": ""}, [{"type": "text_delta", "text": text}])] if text else []),
            *(
                (
                    {"type": "tool_use", "id": call["id"], "name": call["name"], "input": {}},
                    [{"type": "input_json_delta", "partial_json": call["arguments"]}],
                )
                for call in calls
            ),
        ]
        usage = {"cache_read_input_tokens": CACHE_READ, "cache_creation_input_tokens": CACHE_WRITE}
        usage |= {"input_tokens": 3, "output_tokens": 1}
        message = {
            "id": "m",
            "type": "message",
            "role": "assistant",
            "model": "claude-x",
            "content": [],
            "usage": usage,
        }
        stream = [{"type": "message_start", "message": message}]
        for index, (block, deltas) in enumerate(blocks):
            stream.append({"type": "content_block_start", "index": index, "content_block": block})
            stream += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
            stream.append({"type": "content_block_stop", "index": index})
        stop = {"stop_reason": "tool_use" if calls else "end_turn"}
        return events(*stream, {"type": "message_delta", "delta": stop, "usage": usage}, {"type": "message_stop"})

    def _responses(self, request, text, calls):
        items = [
            {**call, "type": "function_call", "call_id": call["id"], "id": f"fc_{call['id']}"} for call in calls
        ] or [
            {"type": "message", "id": "msg_1", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
        ]
        items = [{**item, "status": "completed"} for item in items]
        usage = {"input_tokens": 900, "output_tokens": 1, "input_tokens_details": {"cached_tokens": CACHE_READ}}
        response = {"id": "r", "model": request["model"], "status": "completed", "output": items, "usage": usage}
        done = [
            {"type": "response.output_item.done", "output_index": at, "item": item} for at, item in enumerate(items)
        ]
        return events(*done, {"type": "response.completed", "response": response})

    def _bedrock(self, text, calls):
        stream = [("messageStart", {"role": "assistant"})]
        if text:
            stream += [("contentBlockDelta", {"delta": {"text": text}}), ("contentBlockStop", {"contentBlockIndex": 0})]
        for call in calls:
            stream += [
                ("contentBlockStart", {"start": {"toolUse": {"toolUseId": call["id"], "name": call["name"]}}}),
                ("contentBlockDelta", {"delta": {"toolUse": {"input": call["arguments"]}}}),
                ("contentBlockStop", {"contentBlockIndex": 0}),
            ]
        stream.append(("messageStop", {"stopReason": "tool_use" if calls else "end_turn"}))
        stream.append(("metadata", {"usage": {"inputTokens": 900, "outputTokens": 1}}))
        return b"".join(aws_event(*event) for event in stream)
