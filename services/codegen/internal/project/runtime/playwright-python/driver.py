"""Drives the application with Playwright."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from playwright.sync_api import Dialog, Error, Locator, Page, Playwright

from support import SCRIPT, TIMEOUT_MS, BaseApp, T, by, masked

CALL = "([name, args]) => window.__qa[name](...args)"


class App(BaseApp):
    def __init__(self, page: Page, playwright: Playwright) -> None:
        super().__init__()
        self._page, self._playwright = page, playwright
        page.set_default_timeout(TIMEOUT_MS)
        page.set_default_navigation_timeout(3 * TIMEOUT_MS)
        page.add_init_script(SCRIPT)
        page.evaluate(SCRIPT)
        page.on("dialog", self._answer_dialog)

    def choose(self, dropdown: Locator, option: str) -> None:
        index = self._until(lambda: dropdown.evaluate("(element, label) => window.__qa.optionIndex(element, label)", option))
        if index is not None:
            dropdown.select_option(index=index)
            return
        dropdown.click()
        self.settle()
        self._page.locator(by("option", option)).click()

    def _answer_dialog(self, dialog: Dialog) -> None:
        accept, text = self._take_answer()
        if accept or dialog.type == "beforeunload":
            dialog.accept(text or dialog.default_value)
        else:
            dialog.dismiss()

    def _call(self, name: str, *args: Any) -> Any:
        return self._page.evaluate(CALL, [name, args])

    def _in_frames(self, name: str, *args: Any) -> list[Any]:
        frames = [frame for frame in self._page.frames if not frame.parent_frame or frame.frame_element().is_visible()]
        return [frame.evaluate(CALL, [name, args]) for frame in frames]

    def _until(self, attempt: Callable[[], T], timeout_ms: int = TIMEOUT_MS) -> T:
        deadline = time.monotonic() + timeout_ms / 1000
        while True:
            try:
                return attempt()
            except (AssertionError, Error) as problem:
                if time.monotonic() > deadline:
                    raise AssertionError(masked(str(problem))) from None
            with suppress(Error):  # The page may be navigating.
                self._page.evaluate("new Promise(requestAnimationFrame)")

    def _go_to(self, url: str) -> None:
        self._page.goto(url)

    def _tabs(self) -> int:
        return len(self._page.context.pages)

    def _fetch(self, method: str, url: str, body: bytes | None, headers: dict[str, str], cookies: bool) -> dict[str, Any]:
        client = self._page.request if cookies else self._playwright.request.new_context()
        answer = client.fetch(url, method=method, data=body, headers=headers, max_redirects=0)
        return {"status": answer.status, "headers": answer.headers, "body": answer.body().decode(errors="replace")}

    def _picture(self) -> bytes:
        return self._page.screenshot()
