"""A proxy that fails in every way a network or a server can."""

import collections
import itertools
import threading

from remote.stage import Response, complaint, forward

FAULTS = ["throttle", "error", "lost answer", "reset", "cut", "gateway", "lost answer", "damage", "busy"]


class Spoiler:
    """Spoils every fifth request. With `stalls` two of them stall, which takes long."""

    def __init__(self, port, stalls=True):
        self.port = port
        first = [*FAULTS[:3], "stall", *FAULTS[3:], "freeze"] if stalls else []
        self.faults = itertools.chain(first, itertools.cycle(FAULTS))
        self.met = collections.Counter()
        self.numbers = itertools.count(1)
        self.lock = threading.Lock()

    def __call__(self, request):
        with self.lock:
            fault = next(self.faults) if next(self.numbers) % 5 == 0 else None
            self.met[fault] += 1
        refusals = {
            "throttle": complaint(503, "SlowDown"),
            "error": complaint(500, "InternalError"),
            "gateway": Response(502, b"<html>Bad Gateway"),
            "busy": Response(429, headers={"retry-after": "0"}),
            "reset": Response(0, fault="reset"),
            "stall": Response(0, fault="stall"),
        }
        if fault in refusals:
            return refusals[fault]
        response = forward(self.port, request)
        if fault == "damage" and (response.status == 206 or response.body.startswith(b"<")):
            response.body = response.body[: len(response.body) // 2]  # with a Content-Length to match
        elif fault:
            response.fault = fault if fault in ("cut", "freeze") and response.body else "reset"
        return response
