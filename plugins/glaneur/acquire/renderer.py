"""Drives one page in the browser: lets it settle, scrolls and clicks, and returns what it showed."""

import json
import time
from typing import Any

from playwright.sync_api import Page as Tab
from playwright.sync_api import TimeoutError

from glaneur.acquire.relay import Relay
from glaneur.acquire.request import BrowserActions
from glaneur.errors import FetchError
from glaneur.messages import Message

MAX_ROUNDS = 100
MAX_SECONDS = 600
MAX_CHARACTERS = 20_000_000
SCRIPT_MS = 15_000
TICK_MS = 100
QUIET_SECONDS = 0.5
SLOW_SECONDS = 2
RESTLESS_SECONDS = 10

LINKS = "[...document.links].map(link => link.href)"
STATE = f"[document.readyState, document.body?.innerText.length ?? 0, {LINKS}]"
SCROLL = """(() => {
    for (const box of [document.scrollingElement, ...document.querySelectorAll('body *')])
        if (box && box.scrollHeight > box.clientHeight + 50) box.scrollTop = box.scrollHeight;
    window.dispatchEvent(new Event('scroll'));
    return true;
})()"""
BUTTON = """[...document.querySelectorAll(%s)].find(one =>
    one.checkVisibility() && !one.disabled && !one.closest('[aria-disabled=true], .disabled'))"""
# The page is kept as UTF-8, and what scripts replaced must not come back when it is parsed without them.
MARKUP = """(() => {
    const root = document.documentElement.cloneNode(true);
    root.querySelectorAll('meta[charset], meta[http-equiv], noscript').forEach(one => one.remove());
    return root.outerHTML;
})()"""


class Renderer:
    def __init__(self, page: Tab, relay: Relay) -> None:
        self.unfinished: Message | None = None
        """Why the end of the page was not reached."""
        self._page, self._relay = page, relay
        self._deadline = time.monotonic() + MAX_SECONDS

    def markup(self, url: str, actions: BrowserActions) -> str:
        self._page.goto(url, wait_until="commit", timeout=SCRIPT_MS)
        state = self._settled()
        if actions.wait:
            self._wait_for(f"!!document.querySelector({json.dumps(actions.wait)})")
            state = self._settled()
        shown = [self._evaluate(MARKUP)]
        if actions.click or actions.scroll:
            try:
                self._load_more(actions, state, shown)
            except FetchError as error:
                self.unfinished = error.message
        if sum(map(len, shown)) > MAX_CHARACTERS:
            raise FetchError(
                Message(
                    "rendered_too_large",
                    "{url} grows past the limit of {limit} MB in the browser.",
                    url=url,
                    limit=MAX_CHARACTERS // 1000000,
                )
            )
        return "".join(shown)

    def _load_more(self, actions: BrowserActions, state: list[Any], shown: list[str]) -> None:
        button = BUTTON % json.dumps(actions.click)
        seen = [state]
        for _ in range(MAX_ROUNDS):
            if actions.scroll:
                self._evaluate(SCROLL)
            clicked = actions.click and self._evaluate(f"(one => (one?.click(), !!one))({button})")
            if not clicked and not actions.scroll:
                return
            before, state = state, self._settled(unlike=state)
            if state in seen:
                if clicked and self._evaluate(f"!!{button}"):
                    self.unfinished = Message(
                        "click_without_effect",
                        "Clicking {selector!r} brings nothing new.",
                        selector=actions.click,
                    )
                return
            seen.append(state)
            # Some buttons replace the list instead of adding to it, so what has left the page is kept too.
            adds = set(before[2]) <= set(state[2]) and before[1] < state[1]
            shown[len(shown) - adds :] = [self._evaluate(MARKUP)]
            if sum(map(len, shown)) > MAX_CHARACTERS:
                return
        self.unfinished = Message(
            "too_many_scrolls", "It goes on past the limit of {limit} scrolls or clicks.", limit=MAX_ROUNDS
        )

    def _settled(self, unlike: object = None) -> list[Any]:
        """Wait until nothing has moved for a while. A page that never rests is taken as it is."""
        state, changed, began = None, time.monotonic(), self._active_time()
        while True:
            self._tick()
            if (now := self._evaluate(STATE)) != state:
                state, changed = now, time.monotonic()
            idle = time.monotonic() - max(changed, self._relay.last_answer)
            expectant = now == unlike or now[0] != "complete" or not now[1]
            if (
                idle > (SLOW_SECONDS if expectant else QUIET_SECONDS)
                or self._active_time() - began > RESTLESS_SECONDS
            ):
                return list(now)

    def _wait_for(self, condition: str) -> None:
        """Wait a while for a script's condition to hold.

        If it never comes, the page is kept all the same: the connector says what is missing.
        """
        began = self._active_time()
        while not self._evaluate(condition) and self._active_time() - began < RESTLESS_SECONDS:
            self._tick()

    def _active_time(self) -> float:
        """Return the time on a clock that stands still while a request waits for its turn."""
        return time.monotonic() - self._relay.seconds_spent

    def _tick(self) -> None:
        self._page.wait_for_timeout(TICK_MS)
        if self._relay.failure:
            raise self._relay.failure
        if time.monotonic() > self._deadline:
            raise FetchError(
                Message(
                    "render_too_slow",
                    "{url} takes longer than the limit of {limit} s in the browser.",
                    url=self._page.url,
                    limit=MAX_SECONDS,
                )
            )

    def _evaluate(self, expression: str) -> Any:
        # Unlike evaluate(), this gives up on a page whose script never ends.
        try:
            answer = self._page.wait_for_function(f"() => JSON.stringify([{expression}])", timeout=SCRIPT_MS)
        except TimeoutError:
            raise FetchError(
                Message("scripts_busy", "The scripts of {url} keep the browser busy.", url=self._page.url)
            ) from None
        return json.loads(answer.json_value())[0]
