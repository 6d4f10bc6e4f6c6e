"""Keeping PyTorch apart from LightGBM and XGBoost on macOS, where their two copies of OpenMP crash a shared process.

There, no process of optret's loads any of the three. Code that uses one runs in a child process, which is started on
first use and ends with its parent. On other systems that code is simply called.
"""

import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Collection
from functools import partial
from queue import SimpleQueue
from typing import IO, Any, TypeVar, cast

from optret_assets.errors import OptretError
from optret_assets.lake.code import depend_on_code, load, version_of

T = TypeVar("T")

IS_NEEDED = sys.platform == "darwin"
FAMILIES = {"torch": "PyTorch", "lightgbm": "LightGBM and XGBoost", "xgboost": "LightGBM and XGBoost"}


def call_isolated(function: Callable[..., T], *arguments: object) -> T:
    """Call a function of the package that imports its library on use. What goes in and out must not need that."""
    name = f"{function.__module__}:{function.__name__}"
    family = IS_NEEDED and family_of(version_of(name).libraries, name)
    call = partial(function, *arguments)
    return _run_in(family, call) if family else call()


def load_isolated(module: str, name: str, key: str) -> Any:
    """As `load(module, name)[key]`, of which only the methods may be used."""
    libraries = depend_on_code(module, name).libraries
    return isolated(partial(_item, module, name, key), family_of(libraries, module))


def isolated(find: Callable[[], Any], process: str | None) -> Any:
    """What `find` gives, or a stand-in whose methods run in the child process of that name."""
    return _StandIn(find, process) if IS_NEEDED and process else find()


def family_of(libraries: Collection[str], code: str) -> str | None:
    """The name of the process for code that uses those libraries, if it needs one."""
    families = {FAMILIES[library] for library in libraries if library in FAMILIES}
    if len(families) > 1:
        raise OptretError(
            f"{code} imports both PyTorch and LightGBM or XGBoost, which crash in one process on macOS.",
            "Give each library an estimator of its own.",
        )
    return min(families, default=None)


def _item(module: str, name: str, key: str) -> Any:
    return load(module, name)[key]


def _call_method(find: Callable[[], Any], method: str, *arguments: object) -> Any:
    return getattr(find(), method)(*arguments)


class _StandIn:
    def __init__(self, find: Callable[[], Any], process: str) -> None:
        self._find, self._process = find, process

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return lambda *arguments: _run_in(self._process, partial(_call_method, self._find, method, *arguments))


class _Child:
    """A plain subprocess. `multiprocessing` would import the user's script, and cannot start one in a Dask worker."""

    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"import {__name__} as child; child.serve({theirs.fileno()})"],
                pass_fds=[theirs.fileno()],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )
            self.channel = cast(IO[bytes], ours.makefile("rwb"))


_children: dict[str, _Child] = {}
_one_at_a_time = threading.Lock()


def _run_in(process: str, call: Callable[[], T]) -> T:
    with _one_at_a_time:
        child = _children.pop(process, None)
        child = child if child and child.process.poll() is None else _Child()
        try:
            _send(call, child.channel)
            result, error = pickle.load(child.channel)
        except BaseException as interruption:
            child.process.kill()
            child.process.wait()
            if not isinstance(interruption, EOFError | ConnectionError | pickle.UnpicklingError):
                raise
            raise OptretError(
                f"The process that runs {process} ended in the middle of its work, most likely for lack of memory.",
                "Lower `workers` under [compute] and run again; finished partitions and trials are kept.",
            ) from None
        _children[process] = child
    if error:
        raise error
    return cast(T, result)


def _send(message: object, channel: IO[bytes]) -> None:
    pickle.dump(message, channel, protocol=5)  # which writes an array without a copy
    channel.flush()


def serve(descriptor: int) -> None:
    """In the child: answer each call with its result and its error."""
    global IS_NEEDED
    IS_NEEDED = False
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the parent answers it
    connection, calls = socket.socket(fileno=descriptor), SimpleQueue[Callable[[], object]]()
    threading.Thread(target=_receive, args=(connection.makefile("rb"), calls), daemon=True).start()
    with connection.makefile("wb") as replies:
        while True:
            _send(_outcome(calls.get()), replies)


def _receive(channel: IO[bytes], calls: SimpleQueue[Callable[[], object]]) -> None:
    """The channel closes when the parent ends, however it does."""
    try:
        while True:
            calls.put(pickle.load(channel))
    except (EOFError, ConnectionError, pickle.UnpicklingError):
        os._exit(0)
    except BaseException:
        traceback.print_exc()
        os._exit(1)


def _outcome(call: Callable[[], object]) -> tuple[object, Exception | None]:
    """An error of a library's own class would load that library in the parent, so it goes as text."""
    try:
        return call(), None
    except Exception as error:
        if "libomp" in str(error):
            return None, OptretError("LightGBM and XGBoost could not load OpenMP.", "Run `brew install libomp`.")
        if isinstance(error, OptretError):
            return None, OptretError(error.cause, error.remedy)
        if isinstance(error, OSError):  # such as a full disk
            return None, OSError(str(error))
        return None, RuntimeError(traceback.format_exc())
    finally:
        sys.stdout.flush()
