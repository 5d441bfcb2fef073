import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import pytest
from playwright.sync_api import Browser, Page, Playwright, expect

from driver import App
from support import TIMEOUT_MS

expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="session", autouse=True)
def selector_engine(playwright: Playwright) -> None:
    playwright.selectors.register("qa", "({ queryAll: (root, selector) => window.__qa?.find(selector, root) ?? [] })")


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args: dict[str, Any]) -> dict[str, Any]:
    return {**browser_type_launch_args, "executable_path": os.environ.get("CHROMIUM_PATH") or None}


@pytest.fixture
def app(page: Page, playwright: Playwright) -> App:
    return App(page, playwright)


@pytest.fixture(scope="session")
def alone(browser: Browser, playwright: Playwright) -> Callable[[], AbstractContextManager[tuple[Page, App]]]:
    """For the steps that come before or after all of a file's tests."""

    @contextmanager
    def start() -> Iterator[tuple[Page, App]]:
        with browser.new_page() as page:
            yield page, App(page, playwright)

    return start
