"""Values, selectors and checks. driver.py ties them to a browser."""

from __future__ import annotations

import json
import os
import random
import re
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

T = TypeVar("T")

SETTINGS = json.loads(Path(__file__).with_name("settings.json").read_text("utf-8"))
SCRIPT = Path(__file__).with_name("page.js").read_text("utf-8")
TIMEOUT_MS: int = SETTINGS["timeoutMs"]

_secrets: set[str] = set()
_kept: dict[str, str] = {}


def secret(name: str) -> str:
    """Reads an environment variable, and keeps its value out of the messages of checks."""
    value = os.environ.get(name)
    if not value:
        raise RuntimeError(f"Set the environment variable {name}: see README.md")
    _secrets.add(value)
    return value


def masked(text: str) -> str:
    for value in _secrets:
        text = text.replace(value, "***")
    return text


def generated(what: str) -> str:
    """Makes up a timestamp, uuid, unique_email, random_digits:N or today+N."""
    if what == "uuid":
        return str(uuid.uuid4())
    if what == "unique_email":
        return f"qa-{generated('timestamp')}-{generated('random_digits:4')}@example.com"
    if what.startswith("random_digits"):
        length = int(what.partition(":")[2] or 6)
        return str(random.randrange(10 ** (length - 1), 10**length))
    if what.startswith("today"):
        return str(date.today() + timedelta(days=int(what.removeprefix("today") or 0)))
    return str(time.time_ns() // 1_000_000)


def by(kind: str, name: str = "", within: str = "") -> str:
    """Selects as a person would: by("button", "Remove", by("row", "Oslo")). page.js has the kinds."""
    return (f"{within}," if within else "qa=") + json.dumps([kind, name], ensure_ascii=False)


def in_query(value: str) -> str:
    return quote(value, safe="")


def in_path(value: str) -> str:
    if not value.strip("."):
        raise ValueError("A value that is empty or only dots would make it another address")
    return in_query(value)


def in_json(value: str) -> str:
    return json.dumps(value)[1:-1]


def as_json(value: str) -> str:
    return value if re.fullmatch(r"true|false|null|-?(0|[1-9][0-9]*)(\.[0-9]+)?", value) else json.dumps(value)


class BaseApp(ABC):
    """The application under test: what the steps mean by settling, and by seeing text."""

    def __init__(self) -> None:
        self.base: str = os.environ.get("BASE_URL") or SETTINGS["baseUrl"]
        self._title = ""
        self._response: dict[str, Any] | None = None
        self._answer: tuple[bool, str] | None = None
        self._answered = False
        self._failures: list[str] = []

    @abstractmethod
    def _call(self, name: str, *args: Any) -> Any:
        """Calls a function of page.js."""

    @abstractmethod
    def _in_frames(self, name: str, *args: Any) -> list[Any]:
        """Calls one in every visible frame."""

    @abstractmethod
    def _until(self, attempt: Callable[[], T], timeout_ms: int = TIMEOUT_MS) -> T:
        """Repeats an attempt until it raises nothing."""

    @abstractmethod
    def _go_to(self, url: str) -> None: ...

    @abstractmethod
    def _tabs(self) -> int: ...

    @abstractmethod
    def _fetch(self, method: str, url: str, body: bytes | None, headers: dict[str, str], cookies: bool) -> dict[str, Any]: ...

    @abstractmethod
    def _picture(self) -> bytes: ...

    def _require(self, holds: bool, problem: str) -> None:
        if not holds:
            raise AssertionError(masked(f"{self._title}\n{problem}"))

    @contextmanager
    def step(self, title: str) -> Iterator[None]:
        self._title = title
        print(title.encode("ascii", "backslashreplace").decode())
        yield
        self.settle()

    def settle(self, fully: bool = False) -> None:
        """Waits for the requests, short timers and changes that the last input set off."""

        def attempt() -> None:
            busy = self._call("busy", fully)
            self._require(not busy, f"The page has not settled: {busy}")

        self._until(attempt, 2 * TIMEOUT_MS)
        self._require(self._tabs() == 1, "Another tab has opened, and these tests follow only one")

    def use_base(self, url: str) -> None:
        self.base = os.environ.get("BASE_URL") or url

    def open(self, path: str) -> None:
        self._go_to(self._call("resolve", self.base, path))
        self.settle()
        unfit = self._call("unfit")
        self._require(not unfit, f"Opening {path}: {unfit}")

    def scroll(self, direction: str, pixels: int) -> None:
        self._call("scroll", direction, pixels)

    def screenshot(self) -> None:
        Path("screenshots").mkdir(exist_ok=True)
        Path("screenshots", f"{generated('timestamp')}.png").write_bytes(self._picture())

    def on_dialog(self, accept: bool, text: str = "") -> None:
        """Sets the answer to the browser's next alert, confirm or prompt. Any other is dismissed."""
        self._answer, self._answered = (accept, text), False

    def _take_answer(self) -> tuple[bool, str]:
        answer, self._answer = self._answer, None
        self._answered |= answer is not None
        return answer or (False, "")

    def answered_dialog(self) -> bool:
        self._answer = None
        self._call("forgetDialogs")
        return self._answered

    def _judge(self, selector: str, verb: str, want: str) -> dict[str, Any]:
        sights = self._in_frames("look", selector, verb, want)
        return dict(self._call("judge", sights, selector, verb, want, self.base, self._response))

    def verify(self, selector: str, verb: str, want: str = "", timeout_ms: int = 0) -> str:
        """Waits for a check to hold, and returns what it saw."""

        def attempt() -> str:
            verdict = self._judge(selector, verb, want)
            self._require(verdict["holds"], f"Expected that {selector[3:]} {verb} '{want}', but saw '{masked(verdict['seen'])[:500]}'")
            return str(verdict["seen"])

        if not timeout_ms:
            self.settle(self._call("needsRest", selector, verb))
        return self._until(attempt, timeout_ms or TIMEOUT_MS)

    def verify_softly(self, selector: str, verb: str, want: str = "", timeout_ms: int = 0) -> None:
        try:
            self.verify(selector, verb, want, timeout_ms)
        except AssertionError as failure:
            self._failures.append(str(failure))

    def assert_soft_checks(self) -> None:
        assert not self._failures, "\n".join(self._failures)

    def holds(self, selector: str, verb: str, want: str = "") -> bool:
        """Judges a condition once, on a settled page."""
        self.settle(fully=True)
        return bool(self._until(lambda: self._judge(selector, verb, want))["holds"])

    def read(self, selector: str) -> str:
        return self.verify(selector, "can be read")

    def send(self, method: str, path: str, body: str = "", *headers: str, cookies: bool = True) -> None:
        named = dict(line.split(": ", 1) for line in headers)
        self._response = self._fetch(method, self._call("resolve", self.base, path), body.encode() or None, named, cookies)

    def send_without_cookies(self, method: str, path: str, body: str = "", *headers: str) -> None:
        self.send(method, path, body, *headers, cookies=False)

    def keep(self, name: str, value: str) -> None:
        """Hands a value on from a file's set-up to its tests."""
        _kept[name] = value

    def kept(self, name: str) -> str:
        return _kept.get(name, "")

    def not_exported(self, reason: str) -> bool:
        raise NotImplementedError(f"NOT EXPORTED: {reason}")
