"""A scripted OpenAI-compatible model on loopback."""

import itertools
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def call(tool, **args):
    return {"name": tool, "arguments": json.dumps(args)}


class ScriptedModel:
    """Answers from `replies`, then with "done".

    A reply is a text, a list of `call(...)`, or a function of the request that gives one of those.
    """

    def __init__(self):
        self.replies = []
        self.requests = []
        self.raw_requests = []
        # perf_counter readings, one for each request.
        self.received_at = []
        self.answered_at = []
        self._ids = itertools.count(1)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def script(self, *replies):
        self.replies.extend(replies)

    def tool_results(self):
        """The text of each tool result in the last request."""
        return [message["content"] for message in self.requests[-1]["messages"] if message["role"] == "tool"]

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, path, request):
        """Gives the status, content type and body. A mock of another provider overrides it."""
        reply = self.replies.pop(0) if self.replies else "done"
        if callable(reply):
            reply = reply(request)
        message = {"role": "assistant", "content": reply}
        if isinstance(reply, list):
            calls = [
                {"index": index, "id": f"call_{next(self._ids)}", "type": "function", "function": function}
                for index, function in enumerate(reply)
            ]
            message = {"role": "assistant", "content": None, "tool_calls": calls}
        size = len(json.dumps(request)) // 4
        choice = {"index": 0, "finish_reason": "tool_calls" if isinstance(reply, list) else "stop"}
        usage = {"prompt_tokens": size, "completion_tokens": 1, "total_tokens": size + 1}
        head = {"id": "scripted", "created": 0, "model": request["model"], "usage": usage}
        if not request.get("stream"):
            whole = {**head, "object": "chat.completion", "choices": [{**choice, "message": message}]}
            return 200, "application/json", json.dumps(whole)
        chunk = {**head, "object": "chat.completion.chunk", "choices": [{**choice, "delta": message}]}
        return 200, "text/event-stream", f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self._send(404, "application/json", "{}")

    def do_POST(self):
        model = self.server.model
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        received_at = time.perf_counter()
        # Hermes also asks a local server whether it is Ollama.
        if self.path.endswith("/api/show"):
            return self.do_GET()
        request = json.loads(raw)
        model.received_at.append(received_at)
        model.raw_requests.append(raw)
        model.requests.append(request)
        answer = model.answer(self.path, request)
        model.answered_at.append(time.perf_counter())
        self._send(*answer)

    def _send(self, status, content_type, body):
        data = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass
