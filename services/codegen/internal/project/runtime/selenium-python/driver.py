"""Drives the application with Selenium."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPSConnection
from typing import Any
from urllib.parse import quote, urlsplit

from selenium import webdriver
from selenium.common.exceptions import TimeoutException, UnexpectedAlertPresentException, WebDriverException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from support import SCRIPT, TIMEOUT_MS, BaseApp, T, by, masked

CALL = SCRIPT + "; return window.__qa[arguments[0]](...arguments[1])"


def by_role(role: str, name: str, within: str = "") -> str:
    return by(f"role {role}", name, within)


class App(BaseApp):
    def __init__(self) -> None:
        super().__init__()
        options = webdriver.ChromeOptions()
        options.binary_location = os.environ.get("CHROMIUM_PATH", "")
        options.unhandled_prompt_behavior = "ignore"
        if not os.environ.get("HEADED"):
            options.add_argument("--headless")
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            options.add_argument("--no-sandbox")  # Chromium does not start as root with it.
        self.driver = webdriver.Chrome(options, webdriver.ChromeService(os.environ.get("CHROMEDRIVER_PATH") or None))
        self.driver.set_page_load_timeout(3 * TIMEOUT_MS / 1000)
        self.driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": SCRIPT})
        self.resize(1280, 720)

    def __enter__(self) -> App:  # noqa: PYI034 (Self needs Python 3.11)
        return self

    def __exit__(self, *_: object) -> None:
        # quit ends only the process that it started, which may be a script around the browser.
        with suppress(WebDriverException):
            self.driver.execute_cdp_cmd("Browser.close", {})
        self.driver.quit()

    def resize(self, width: int, height: int) -> None:
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def click(self, selector: str) -> None:
        self._act(selector, self._click)

    def double_click(self, selector: str) -> None:
        self._act(selector, lambda element: ActionChains(self.driver).double_click(element).perform())

    def right_click(self, selector: str) -> None:
        self._act(selector, lambda element: ActionChains(self.driver).context_click(element).perform())

    def hover(self, selector: str) -> None:
        self._act(selector, lambda element: ActionChains(self.driver).move_to_element(element).perform())

    def drag(self, selector: str, destination: str) -> None:
        self._act(selector, lambda element: ActionChains(self.driver).drag_and_drop(element, self._find(destination)).perform())

    def scroll_to(self, selector: str) -> None:
        self._act(selector, lambda element: ActionChains(self.driver).scroll_to_element(element).perform())

    def fill(self, selector: str, text: str) -> None:
        def replace(field: WebElement) -> None:
            if not self._call("beginTyping", field, text):
                return
            if text:  # send_keys would press Enter for a line end, and cannot type every character.
                self.driver.execute_cdp_cmd("Input.insertText", {"text": text})
            else:
                field.send_keys(Keys.DELETE)

        self._act(selector, replace)

    def check(self, selector: str, on: bool = True) -> None:
        self._act(selector, lambda box: None if self._call("isOn", box) == on else self._click(box))
        # A row that leaves its list once it is ticked has nothing left to ask.
        boxes = self._call("find", selector)
        self._require(all(self._call("isOn", box) == on for box in boxes), "Clicking did not change its state")

    def uncheck(self, selector: str) -> None:
        self.check(selector, on=False)

    def choose(self, selector: str, option: str) -> None:
        index = self._until(lambda: self._call("optionIndex", self._find(selector), option))
        if index is not None:
            self._act(selector, lambda dropdown: Select(dropdown).options[index].click())
        else:
            self.click(selector)
            self.click(by("option", option))

    def press(self, keys: str) -> None:
        """Takes a key or a chord, such as "Enter" or "Control+a"."""
        *held, key = [part if len(part) == 1 else getattr(Keys, self._call("keyName", part)) for part in keys.split("+")]
        actions = ActionChains(self.driver)
        for modifier in held:
            actions.key_down(modifier)
        actions.send_keys(key)
        for modifier in held:
            actions.key_up(modifier)
        actions.perform()
        self.settle()

    def focus(self, selector: str) -> None:
        self._act(selector, lambda element: self.driver.execute_script("arguments[0].focus()", element))

    def pause(self, milliseconds: int) -> None:
        """Only for a step that says how long to wait."""
        time.sleep(milliseconds / 1000)

    def _click(self, element: WebElement) -> None:
        self._require(element.is_enabled() and element.get_dom_attribute("aria-disabled") != "true", "The element is disabled")
        self._call("handle", element).click()

    def _act(self, selector: str, action: Callable[[WebElement], object]) -> None:
        self._until(lambda: action(self._find(selector)))
        self.settle()

    def _frames(self) -> Iterator[None]:
        """Enters the current frame's visible frames in turn, after itself."""
        yield
        for frame in self._call("frames"):
            self.driver.switch_to.frame(frame)
            yield from self._frames()
            self.driver.switch_to.parent_frame()

    def _find(self, selector: str) -> WebElement:
        """Returns the one element that fits, and stays in its frame."""
        count = sum(map(len, self._in_frames("find", selector)))
        self._require(count == 1, f"{count} elements fit {selector[3:]}")
        for _ in self._frames():
            found: list[WebElement] = self._call("find", selector)
            if found:
                return found[0]
        raise AssertionError("The element has gone")

    def _call(self, name: str, *args: Any) -> Any:
        return self.driver.execute_script(CALL, name, list(args))

    def _in_frames(self, name: str, *args: Any) -> list[Any]:
        self.driver.switch_to.default_content()
        return [self._call(name, *args) for _ in self._frames()]

    def _until(self, attempt: Callable[[], T], timeout_ms: int = TIMEOUT_MS) -> T:
        problem = ""

        def once(_: object) -> list[T]:
            nonlocal problem
            try:
                self.driver.switch_to.default_content()
                return [attempt()]
            except UnexpectedAlertPresentException:
                self._answer_dialog()
            except AssertionError as failure:
                problem = str(failure)
            except WebDriverException as failure:
                problem = f"{self._title}\n{failure.msg}"
            return []

        try:
            return WebDriverWait(self.driver, timeout_ms / 1000, poll_frequency=0.05).until(once)[0]
        except TimeoutException:
            raise AssertionError(masked(problem)) from None

    def _answer_dialog(self) -> None:
        dialog = self.driver.switch_to.alert
        accept, text = self._take_answer()
        if text:
            dialog.send_keys(text)
        if accept:
            dialog.accept()
        else:
            dialog.dismiss()

    def _go_to(self, url: str) -> None:
        self.driver.get(url)

    def _tabs(self) -> int:
        return len(self.driver.window_handles)

    def _fetch(self, method: str, url: str, body: bytes | None, headers: dict[str, str], cookies: bool) -> dict[str, Any]:
        if jar := cookies and self.driver.execute_cdp_cmd("Network.getCookies", {"urls": [url]})["cookies"]:
            headers = {"Cookie": "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in jar), **headers}
        to = urlsplit(url)
        connect = HTTPSConnection if to.scheme == "https" else HTTPConnection
        with closing(connect(to.netloc, timeout=TIMEOUT_MS / 1000)) as connection:
            connection.request(method, quote(to._replace(scheme="", netloc="", fragment="").geturl(), safe="%/?&=:@!$'()*+,;"), body, headers)
            answer = connection.getresponse()
            text = answer.read().decode(errors="replace")
        for line in answer.headers.get_all("Set-Cookie", []) if cookies else []:
            self.driver.execute_cdp_cmd("Network.setCookie", self._call("cookie", url, line))
        return {"status": answer.status, "headers": {name.lower(): answer.getheader(name) for name in answer.headers}, "body": text}

    def _picture(self) -> bytes:
        return self.driver.get_screenshot_as_png()
