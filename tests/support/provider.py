"""A loopback server that speaks the OpenAI protocol, and answers as a test tells it to."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HOLD = json.dumps({"rationale": "Nothing to do.", "orders": []})
USAGE = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}


def completion(text=HOLD, finish_reason="stop", usage=USAGE, **message):
    choice = {"index": 0, "message": {"role": "assistant", "content": text, **message}, "finish_reason": finish_reason}
    body = {"id": "1", "object": "chat.completion", "created": 0, "model": "served-name", "choices": [choice]}
    return 200, body | ({"usage": usage} if usage else {}), {}


def failure(status, message="It went wrong.", **headers):
    return status, {"error": {"message": message}}, {name.replace("_", "-"): value for name, value in headers.items()}


def in_turn(*answers):
    """Each answer once, and then the last for ever."""
    waiting = list(answers)
    return lambda request: waiting.pop(0) if len(waiting) > 1 else waiting[0]


class Provider:
    """`answer` takes the request's JSON, with its `authorization`, and gives a status, a body and headers."""

    def __init__(self, answer=lambda request: completion()):
        self.answer, self.requests = answer, []
        provider = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                request["authorization"] = self.headers["Authorization"]
                provider.requests.append(request)
                status, body, headers = provider.answer(request)
                content = (body if isinstance(body, str) else json.dumps(body)).encode()
                self.send_response(status)
                kind = "text/html" if isinstance(body, str) else "application/json"
                for name, value in {"Content-Type": kind, "Content-Length": len(content), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(content)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # a killed client is part of some tests
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
