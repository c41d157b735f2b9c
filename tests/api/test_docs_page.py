from playwright.sync_api import expect


def test_the_openapi_page_lists_the_routes_and_loads_nothing_from_outside(visit, site):
    page = visit(path="/healthz")
    loaded = []
    page.on("request", lambda request: loaded.append(request.url))
    page.goto("/api/docs")
    expect(page.get_by_text("/api/chats/{id}/messages")).to_be_visible()
    assert [url for url in loaded if not url.startswith((site, "data:"))] == []
