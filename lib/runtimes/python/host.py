"""Runs a user's Python function in a process of its own. It needs only the standard library.

Usage: host.py FILE CHECKOUT

It speaks the protocol of models/subprocess.ts on standard input and output, and serves the
requests of models/app/user_code.ts.
"""

import asyncio
import enum
import inspect
import json
import os
import queue
import runpy
import signal
import sys
import threading
import time
import traceback

HERE = os.path.dirname(os.path.abspath(__file__))
SETTINGS = ("model", "params", "temperature", "round", "seed")
MOST_TRACES = 5


def plain(value):
    """Converts an object for JSON: a pydantic model, a NumPy value, a dataclass, a Decimal."""
    if isinstance(value, enum.Enum):
        return value.value
    if hasattr(value, "model_dump_json"):
        try:
            return json.loads(value.model_dump_json())
        except ValueError:  # It holds something that pydantic cannot write, such as an array.
            return value.model_dump()
    for method in ("tolist", "isoformat", "__float__"):
        if hasattr(value, method):
            return getattr(value, method)()
    if isinstance(value, (set, frozenset)):
        return list(value)
    fields = getattr(value, "__dataclass_fields__", None) or getattr(value, "__dict__", {})
    return {name: getattr(value, name) for name in fields if name[0] != "_"} or str(value)


encode = json.JSONEncoder(default=plain, allow_nan=False, skipkeys=True).encode


def to_json(value):
    try:
        return encode(value)
    except ValueError:  # JSON has no NaN, so it goes as text.
        text = json.dumps(value, default=plain, skipkeys=True)
        return encode(json.loads(text, parse_constant=str))


def bind(function):
    """Returns a wrapper that takes (query, settings), and whether the function gets settings."""
    options = {}
    if sys.version_info >= (3, 14):  # It would evaluate names that only a type checker imports.
        from annotationlib import Format

        options["annotation_format"] = Format.STRING
    parameters = inspect.signature(function, **options).parameters.values()
    named = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    first, *others = parameters or [None]
    if first is None:
        raise ValueError("the function must take a query")

    # Such a function expects text, and would put a whole query, truth and all, in its prompt.
    if first.annotation in (str, "str", "'str'") or first.name in ("question", "answer"):

        def by_name(query, settings):
            known = {**(settings or {}), **query}
            known.setdefault(first.name, query.get("answer", query.get("question")))
            values = {
                each.name: known.get(each.name)
                for each in named
                if known.get(each.name) is not None or each.default is each.empty
            }
            return function(values.pop(first.name, None), **values)

        return by_name, any(each.name in SETTINGS for each in named)

    second = others[0] if others else None
    if second and second.kind == second.POSITIONAL_OR_KEYWORD and (
        second.default is second.empty or second.default is None or isinstance(second.default, dict)
    ):
        return (lambda query, given: function(query, {**dict.fromkeys(SETTINGS), **(given or {})})), True
    return (lambda query, _: function(query)), False


class Host:
    def __init__(self):
        # The pipes move to descriptors of their own, out of the way of print and input.
        self.requests = os.fdopen(os.dup(0), "rb")
        self.responses = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.writing = threading.Lock()
        self.jobs = queue.SimpleQueue()
        self.idle_workers = threading.Semaphore(1)
        # Before Python 3.10, a module's semaphore belongs to the loop that is current as it loads.
        self.loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self.loop)
        self.loop_started = threading.Lock()
        self.tasks = set()
        self.traces_shown = set()

    def respond(self, id, **outcome):
        line = to_json({"id": id, **outcome}).encode() + b"\n"
        with self.writing:
            self.responses.write(line)
            self.responses.flush()

    def fail(self, id, error):
        """Prints the user's part of the traceback, once for each place."""
        trace = traceback.TracebackException.from_exception(error)
        trace.stack[:] = [at for at in trace.stack if not at.filename.startswith((HERE, "<frozen"))]
        place = tuple((at.filename, at.lineno) for at in trace.stack)
        if place and place not in self.traces_shown and len(self.traces_shown) < MOST_TRACES:
            self.traces_shown.add(place)
            sys.stderr.write("".join(trace.format()))
        self.respond(id, error={"name": "Error", "message": f"{type(error).__name__}: {error}"})

    def finish(self, id, value, start):
        self.respond(id, result={"value": value, "seconds": time.perf_counter() - start})

    def serve(self, load):
        first = json.loads(self.requests.readline())
        try:
            function = load(first["request"].get("name"))
            self.call, takes_settings = bind(function)
        except BaseException as error:
            return self.fail(first["id"], error)
        self.respond(first["id"], result={"takesSettings": takes_settings})

        # The main thread, where the module made its connections, is the first to run the function.
        self.is_async = inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function)
        in_thread(self.read)
        if self.is_async:
            self.loop_started.acquire()
            self.run_loop()
        else:
            self.work()

    def run_loop(self):
        asyncio.set_event_loop(self.loop)
        self.loop.run_forever()

    def read(self):
        for line in self.requests:
            message = json.loads(line)
            id, request = message["id"], message.get("request")
            if request is None and self.loop_started.locked():  # A call may be blocking the loop.
                self.loop.call_soon_threadsafe(self.respond, id)
            elif request is None:
                self.respond(id)
            elif self.is_async:
                self.loop.call_soon_threadsafe(self.answer, id, request)
            else:
                self.jobs.put((id, request))
                if not self.idle_workers.acquire(blocking=False):
                    in_thread(self.work)
        os._exit(0)

    def work(self):
        # A plain function may run a coroutine itself, on `get_event_loop()`.
        if threading.current_thread() is not threading.main_thread():
            asyncio.set_event_loop(asyncio.new_event_loop())
        while True:
            self.answer(*self.jobs.get())

    def answer(self, id, request):
        start = time.perf_counter()
        try:
            try:
                value = self.call(request["input"], request.get("settings"))
                value = "".join(value) if inspect.isgenerator(value) else value
            finally:  # Before the reply, which brings the next request.
                self.idle_workers.release()
            if inspect.isawaitable(value) or inspect.isasyncgen(value):
                if self.loop_started.acquire(blocking=False):
                    in_thread(self.run_loop)
                task = asyncio.run_coroutine_threadsafe(self.wait_for(id, value), self.loop)
                self.tasks.add(task)  # The loop holds a task only weakly.
                task.add_done_callback(self.tasks.discard)
            else:
                self.finish(id, value, start)
        except BaseException as error:
            self.fail(id, error)

    async def wait_for(self, id, work):
        start = time.perf_counter()
        try:
            value = "".join([part async for part in work]) if inspect.isasyncgen(work) else await work
            self.finish(id, value, start)
        except BaseException as error:
            self.fail(id, error)


def in_thread(work):
    threading.Thread(target=work, daemon=True).start()


if __name__ == "__main__":
    # Not imported, as its name would then shadow a module of the user's.
    load = runpy.run_path(os.path.join(HERE, "project.py"))["load"]
    _, file, checkout = sys.argv
    sys.argv[:] = [file]
    # A service manager signals every process of a service; the parent decides when we stop.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: None)
    Host().serve(lambda name: load(file, name, checkout))
