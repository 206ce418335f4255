"""A loopback model that answers at once, or after a fixed latency: provider.py SECONDS

It prints its address. A GET gives the number of calls, and the seconds from the first request to the last answer.
"""

import asyncio
import json
import re
import sys
import time

ORDERS = [{"ticker": "SYNA", "side": "buy", "quantity": 0.001}]


def completion(request: bytes, number: int) -> dict:
    """No two replies are alike, so that no cache flatters the client."""
    if b"receipts" in request:
        content = {"cash": number, "equity": 1, "positions": {}, "filled_orders": 1}
    else:
        content = {"rationale": f"Buying a little, for reason {number}.", "orders": ORDERS}
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": json.dumps(content)}}
    usage = {"prompt_tokens": 500, "completion_tokens": 40, "total_tokens": 540}
    return {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice], "usage": usage}


async def main(latency: float) -> None:
    times = []

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        while True:
            try:
                head = await reader.readuntil(b"\r\n\r\n")
            except (asyncio.IncompleteReadError, ConnectionError):
                return
            if length := re.search(rb"(?i)content-length: (\d+)", head):
                request = await reader.readexactly(int(length[1]))
                times.append(time.monotonic())
                answer = completion(request, len(times))
                await asyncio.sleep(latency)
            else:
                answer = {"calls": len(times), "seconds": times[-1] - times[0] + latency if times else 0}
            body = json.dumps(answer).encode()
            writer.write(
                b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)
            )

    server = await asyncio.start_server(serve, "127.0.0.1", 0, backlog=256)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1", flush=True)
    await server.serve_forever()


asyncio.run(main(float(sys.argv[1])))
