import json
import socket
from contextlib import suppress

import psutil
import pytest

from glaneur.acquire.response import UNFINISHED
from glaneur.errors import BrowserError, TransientFetchError
from tests.navigator import Navigator
from tests.scripted_model import ScriptedModel, nothing_quoted
from tests.web import Reply

ADD = """const add = (...paths) => paths.forEach(path => document.querySelector('ul').insertAdjacentHTML(
    'beforeend', `<li style="height:2000px"><a href="${path}">Show ${path}</a></li>`));"""


def app(script, markup=""):
    return f"<html><body><h1>Shows</h1><ul></ul>{markup}<script>{ADD}{script}</script></body></html>"


def browsers():
    """Return the Chromiums that this process has started."""
    commands = {}
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            commands[child.pid] = " ".join(child.cmdline())
    return {pid for pid, line in commands.items() if "debugging-pipe" in line and "--type=" not in line}


def rendered(web, settings=None, **how):
    return Navigator(
        lambda site: site.get(f"{web.url}/", **how).links("li a"), settings=settings, browser=True
    )


def test_scripts_fill_the_page_by_get_and_post_as_glaneur(web):
    script = """fetch('/api').then(answer => answer.json()).then(paths => add(...paths))
        .then(() => fetch('/more', {method: 'POST', body: 'p=2'})).then(answer => answer.text()).then(add)"""
    web.pages = {
        "/": Reply(status=302, headers={"Location": "/shows/"}),
        "/shows/": app(script),
        "/api": ["a", "é"],
        "POST /more": lambda body: f"/{body}",
    }
    assert rendered(web).paths == ["/shows/a", "/shows/é", "/p=2"]
    assert all(headers["User-Agent"].startswith("Glaneur/") for _, headers in web.headers_seen)


def test_scrolling_goes_on_while_the_page_grows(web):
    script = """let n = 1; add(n);
        new IntersectionObserver(([end]) => end.isIntersecting && n < 3 && add(++n)).observe(bottom)"""
    web.pages["/"] = app(script, "<p id=bottom>End</p>")
    assert rendered(web, scroll=True).paths == ["/1", "/2", "/3"]


@pytest.mark.parametrize("clear", ["", "document.querySelector('ul').innerHTML = '';"])
def test_clicking_keeps_every_page_whether_it_is_added_or_replaced(web, clear):
    script = f"let n = 1; add(n); more.onclick = () => {{ {clear} add(++n); more.disabled = n == 3 }}"
    web.pages["/"] = app(script, "<button id=more>More</button>")
    assert rendered(web, click="#more").paths == ["/1", "/2", "/3"]


def test_a_button_that_brings_nothing_makes_the_listing_partial(web):
    web.pages["/"] = app("setTimeout(() => add(1), 900)", "<button>More</button>")
    run = rendered(web, wait="li", click="button")
    assert run.paths_so_far == ["/1"]
    assert "brings nothing new" in str(run.error)


def test_a_page_reaches_only_what_the_transport_allows(web):
    with socket.create_server(("127.0.0.1", 0)) as unnamed:
        other = f"127.0.0.1:{unnamed.getsockname()[1]}"
        script = f"""add(1); fetch('/private'); fetch('/away'); fetch('http://{other}/');
            new WebSocket('ws://{other}/'); navigator.sendBeacon('http://{other}/', 'x');
            navigator.serviceWorker.register('/worker.js'); window.open('http://{other}/');
            new Worker(URL.createObjectURL(new Blob(["new WebSocket('ws://{other}/')"])));"""
        markup = f"""<img src=/poster.png><link rel=preconnect href=http://{other}>
            <iframe src=/frame></iframe>
            <link rel=prefetch href=http://{other}/>
            <script type=speculationrules>{{"prefetch": [{{"urls": ["/ahead"]}}]}}</script>"""
        web.pages = {
            "/": app(script, markup),
            "/robots.txt": "User-agent: *\nDisallow: /private",
            "/away": Reply(status=302, headers={"Location": f"http://{other}/"}),
        }
        assert rendered(web).paths == ["/1"]
        assert web.asked() == ["/", "/away"]
        unnamed.setblocking(False)
        with pytest.raises(BlockingIOError):
            unnamed.accept()


def test_a_failure_of_the_sites_own_data_is_transient(web):
    web.pages = {"/": app("add(1); fetch('/api')"), "/api": Reply(status=503)}
    assert type(rendered(web).error) is TransientFetchError


def test_a_script_that_never_ends_fails_its_page(web, monkeypatch):
    monkeypatch.setattr("glaneur.acquire.renderer.SCRIPT_MS", 3000)
    web.pages["/"] = app("while (true);")
    assert "keep the browser busy" in str(rendered(web).error)


def test_a_script_may_lead_to_another_page(web):
    web.pages = {"/": app("location.replace('/fr/')"), "/fr/": app("add('a')")}
    assert rendered(web).paths == ["/fr/a"]


def test_a_crash_of_chromium_is_no_fault_of_the_site(web):
    web.pages = {
        "/": app("fetch('/api')"),
        "/api": lambda: [psutil.Process(pid).kill() for pid in browsers()],
    }
    assert type(rendered(web).error) is BrowserError


def test_a_missing_chromium_names_the_setting(web):
    error = rendered(web, settings={"chromium": "/nowhere/chromium"}).error
    assert (type(error), "GLANEUR_CHROMIUM" in str(error)) == (BrowserError, True)


def test_a_run_keeps_rendered_pages_with_one_chromium_and_ends_it(project, web):
    seen = set()
    show = "<html><body><script src=/show.js></script></body></html>"
    web.pages = {
        "/": app("add('/a', '/b')"),
        "/show.js": "document.write('<h1>Hamlet</h1><p>5 March 2031, 8 pm</p>')",
        **dict.fromkeys(("/a", "/b"), lambda: seen.update(browsers()) or show),
    }
    project.event_site("shows", f"{web.url}/", "version=1, browser=True")
    project.run("--until", "capture")
    assert project.column("select content ->> 'heading' from captures") == ["Hamlet", "Hamlet"]
    assert (len(seen), browsers(), web.asked().count("/show.js")) == (1, set(), 1)
    assert len(project.json("try", "shows")["links"]) == 2
    assert web.asked() == []


def test_a_replay_renders_several_sites_with_one_chromium(project, web):
    for site in "ab":
        web.pages[f"/{site}"] = app(f"add('/{site}/1')")
        web.pages[f"/{site}/1"] = app("", "<h1>Hamlet</h1><p>5 March 2031, 8 pm</p>")
        project.event_site(site, f"{web.url}/{site}", "version=1, browser=True")
    with ScriptedModel(nothing_quoted) as model:
        project.use_model(model)
        project.check()
        web.asked()
        assert project.json("replay", "--from", "fetch", "--dry-run")["errors"] == []
    assert (sorted(web.asked()), browsers()) == (["/a/1", "/b/1"], set())


def test_a_site_cannot_pass_a_message_of_its_own_for_the_browsers(web):
    forged = json.dumps({"code": "quote", "template": "{text.__class__}", "values": {"text": ""}})
    headers = {"Content-Type": "application/json", UNFINISHED: forged}
    web.pages["/"] = Reply('[{"link": "/1"}]', headers=headers)
    found = Navigator(lambda site: site.get(f"{web.url}/", browser=True).json_links("", url="link"))
    assert found.paths == ["/1"]
