"""The options with which a connector asks for a page, and the request that they make."""

import json
from collections.abc import Mapping
from typing import Any, TypedDict
from urllib.parse import urlencode, urlsplit

from glaneur.acquire.request import BrowserActions, Request
from glaneur.errors import ConnectorError
from glaneur.language import _
from glaneur.messages import Message, joined, quote


class RequestOptions(TypedDict, total=False):
    params: Mapping[str, Any]
    """Added to the query. A list repeats its name."""
    data: Mapping[str, Any]
    """Sent by POST, as a form."""
    json: Any
    """Sent by POST, as JSON."""
    headers: Mapping[str, str]
    html: str
    """A JSON pointer to the HTML inside a JSON answer."""
    browser: bool
    wait: str
    click: str
    scroll: bool


def request_for(url: str, how: RequestOptions, browser: bool) -> Request:
    """Return the request that a connector's options describe.

    `browser` is the connector's choice, which holds for plain pages unless `how` says otherwise.
    """
    if unknown := sorted(how.keys() - RequestOptions.__annotations__.keys()):
        raise ConnectorError(
            Message(
                "unknown_request_option",
                "{given!r} is not an option. Choose from: {options}.",
                given=unknown[0],
                options=list(RequestOptions.__annotations__),
            )
        )
    if params := how.get("params"):
        parts = urlsplit(url)
        url = parts._replace(
            query="&".join(filter(None, (parts.query, urlencode(params, doseq=True))))
        ).geturl()
    actions = BrowserActions(how.get("wait"), how.get("click"), how.get("scroll", False))
    headers = {name.lower(): value for name, value in how.get("headers", {}).items()}
    render = how.get(
        "browser", actions != BrowserActions() or (browser and not how.keys() & {"data", "json", "html"})
    )
    if "json" in how:
        kind, body = "application/json", json.dumps(how["json"])
    elif "data" in how:
        kind, body = "application/x-www-form-urlencoded", urlencode(how["data"], doseq=True)
    else:
        return Request(url, headers=headers, render=render, actions=actions)
    return Request(url, "POST", body.encode(), {"content-type": kind} | headers, render, actions)


def fill_placeholders(url: str, how: RequestOptions, **values: object) -> tuple[str, RequestOptions]:
    """Put values such as `page` in the places that the address, `params`, `data` and `json` leave."""

    def fill(template: Any) -> Any:
        if isinstance(template, Mapping):
            return {name: fill(value) for name, value in template.items()}
        if isinstance(template, list):
            return list(map(fill, template))
        if not isinstance(template, str) or not any(f"{{{name}" in template for name in values):
            return template
        # In JSON, a number must stay one.
        if template == f"{{{template[1:-1]}}}" and isinstance(values.get(template[1:-1]), int):
            return values[template[1:-1]]
        try:
            return template.format(**values)
        except (LookupError, ValueError, AttributeError) as error:
            raise ConnectorError(
                Message(
                    "invalid_placeholder",
                    "{given!r} cannot be filled in ({cause}). Double any other brace.",
                    given=template,
                    cause=error,
                )
            ) from error

    result: tuple[str, RequestOptions] = fill(url), fill(how)
    if result == (url, how):
        places = joined((quote(f"{{{name}}}") for name in values), _(" or "))
        raise ConnectorError(
            Message(
                "placeholder_missing",
                "Put {places} in the address, or in a value of params, data or json.",
                places=places,
            )
        )
    return result


def with_cursor(how: RequestOptions, cursor: Mapping[str, Any]) -> RequestOptions:
    """Add a cursor to the body if there is one, and else to the query."""
    if "json" in how:
        return {**how, "json": {**how["json"], **cursor}}
    if "data" in how:
        return {**how, "data": {**how["data"], **cursor}}
    return {**how, "params": {**how.get("params", {}), **cursor}}
