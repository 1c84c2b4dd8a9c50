"""The one JVM of this process: started lazily and silently, with Java's exceptions turned into ours."""

import contextlib
import functools
import logging
import os
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..core.errors import MekaError, SetupError
from ..core.parallel import parallel_map
from .jars import classpath, weka_jars
from .runtime import common_flags, jvm_library

_FLAGS = (
    "-Djava.awt.headless=true",
    "--enable-native-access=ALL-UNNAMED",  # or Java 24 and later warn of JPype's library
    "-XX:+IgnoreUnrecognizedVMOptions",  # the flag above, on Java 11
    "-XX:MaxRAMPercentage=50",
    "-Xlog:disable",  # the JVM's own warnings go to standard output
    "-Xrs",  # leave signals to Python: JPype's handler for SIGTERM crashes the process
    "-Xss64m",  # Weka grows and walks trees recursively
)
# Meka makes much short-lived garbage, and by default the heap swells to gigabytes before it is collected.
# It must be G1: the other collectors leave finished forests in the heap until that is at its largest.
# Its first size is fixed, and it grows with the live objects: by default both go by the machine's memory.
# A heap that the user has capped cannot swell, and may be too small for these.
_FRUGAL_FLAGS = (
    "-XX:+UseG1GC",
    "-XX:+UseCompressedOops",  # this keeps the heap under 32 GB, past which every object is larger
    "-XX:G1HeapRegionSize=8m",
    "-XX:GCTimeRatio=2",
    "-XX:+UnlockExperimentalVMOptions",
    "-XX:G1ExpandByPercentOfAvailable=0",
    "-XX:MinHeapFreeRatio=60",
    "-XX:MaxNewSize=300m",
    "-XX:-G1UseAdaptiveIHOP",
    "-Xms384m",
)

_SPARE_BYTES = 4 * 2**20

_starting = threading.Lock()
_started_in: int | None = None
_loader: Any = None


def start() -> None:
    """Start the JVM, unless this process has it already. It cannot be restarted."""
    global _started_in
    import jpype

    with _starting:
        if _started_in is None:
            _launch()
            _started_in = os.getpid()
    if _started_in != os.getpid():
        raise SetupError("Java cannot run in a forked process: use threads or the 'spawn' start method")
    if not jpype.isJVMStarted():
        raise SetupError("other code has stopped Java, which cannot be restarted: call jvm.stop() last")


def _launch() -> None:
    global _loader
    import jpype

    if jpype.isJVMStarted():
        _loader = _own_loader()
        return
    wrapper = _wrapper()
    jars = [str(jar) for jar in classpath()] + [str(Path(wrapper.lib_dir(), "python-weka-wrapper.jar"))]
    flags = [*_FLAGS, *common_flags(), *(() if os.environ.get("PMPSL_HEAP") else _FRUGAL_FLAGS)]
    try:
        # The wrapper counts on convertStrings.
        jpype.startJVM(
            *flags, jvmpath=str(jvm_library()), classpath=jars, interrupt=False, convertStrings=True
        )
    except (OSError, RuntimeError) as error:
        raise SetupError(f"Java did not start from {jvm_library()}: {error}") from error
    wrapper.started = True  # its own start() then does nothing, where it would fail
    silence = jpype.JClass("java.io.PrintStream")(jpype.JClass("java.io.OutputStream").nullOutputStream())
    jpype.JClass("java.lang.System").setOut(silence)
    jpype.JClass("java.lang.System").setErr(silence)
    java_class("java.lang.OutOfMemoryError")  # there may be no room to load it when it is thrown
    # Java waits at exit for the thread that started it. Once detached, that thread rejoins as a daemon.
    jpype.JClass("java.lang.Thread").detach()


def _wrapper() -> Any:
    """python-weka-wrapper3's JVM module, without the handler that importing it adds to the root logger."""
    weka_jars()  # says what to do if the package is missing
    handlers = logging.root.handlers[:]
    from weka.core import jvm

    logging.root.handlers[:] = handlers
    return jvm


def _own_loader() -> Any:
    """For a JVM that other code started, whose class path cannot grow: a loader of Meka with its own Weka."""
    from jpype import JClass

    with contextlib.suppress(TypeError):
        JClass("meka.classifiers.multilabel.RAkEL")
        return None
    addresses = JClass("java.net.URL")[:]([JClass("java.net.URL")(jar.as_uri()) for jar in classpath()])
    return JClass("java.net.URLClassLoader")(
        addresses, JClass("java.lang.ClassLoader").getPlatformClassLoader()
    )


@functools.cache
def java_class(name: str) -> Any:
    """A Java class. Only functions marked :func:`calls_java` may ask for one."""
    import jpype

    return jpype.JClass(name, loader=_loader)


def calls_java[**Arguments, Result](function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Give a function a running JVM, our errors in place of Java's, and a prompt answer to Ctrl-C."""

    @functools.wraps(function)
    def guarded(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        import jpype

        def call(_: None) -> Result:
            try:
                return function(*args, **kwargs)
            except jpype.JException as error:
                traceback.clear_frames(error.__traceback__)  # their Java objects may fill the heap
                message = explain(error)
            raise MekaError(message)

        start()
        if threading.current_thread() is threading.main_thread():
            # Python sees a signal only between Java calls, so the main thread must not be the one inside.
            return parallel_map(call, [None])[0]
        return call(None)

    return guarded


def require_heap(size: int) -> None:
    """Refuse to add ``size`` bytes to a heap that they would all but fill, counting other threads' share.

    If what Python holds fills the heap, JPype tries for ever to report that, and keeps the interpreter lock.
    """
    runtime, heap = java_class("java.lang.Runtime").getRuntime(), _heap()

    def lacks_room() -> bool:
        return bool(
            runtime.totalMemory() - runtime.freeMemory() + size > heap - max(heap // 50, _SPARE_BYTES)
        )

    if lacks_room():
        runtime.gc()
        if lacks_room():
            raise MekaError(_out_of_memory())


def _heap() -> int:
    return int(java_class("java.lang.Runtime").getRuntime().maxMemory())


def _out_of_memory() -> str:
    return (
        f"Java ran out of memory with a heap of {_heap() // 2**20:,} MB. Set PMPSL_HEAP to a larger size, "
        "such as 16g, or run fewer folds at once with --jobs."
    )


def explain(error: Any) -> str:
    """A Java exception and its causes as one line."""
    chain = []
    while error is not None:
        if isinstance(error, java_class("java.lang.OutOfMemoryError")):
            return _out_of_memory()
        chain.append(" ".join(str(error.toString()).split()))
        error = error.getCause()
    text = "Meka failed: " + "; caused by ".join(chain)
    if "unary class" in text:
        text += " All training rows have the same labels within one subset: raise k, or add rows."
    return text
