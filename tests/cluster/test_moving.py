import json

import httpx2

from tests.cluster.helpers import entry_with_photo, set_password, sign_in
from tests.support.api import Api

SEARCHES = ["rain", "京都", "雨", "walked river", "RIVER", "nothing"]


def everything(install):
    rows = json.loads(install.run("dumpdata", "--exclude", "diary.apitoken").stdout)
    return sorted(json.dumps(row, sort_keys=True) for row in rows)


def hits(api):
    return [[diary["id"] for diary in api.get("/diaries", params={"q": q}).json()["items"]] for q in SEARCHES]


def test_a_site_moves_to_postgresql_and_a_bucket_whole(install, postgres, bucket, tmp_path):
    install.env["DIARY_SITE_URL"] = "http://127.0.0.1:8000"
    token, server = install.token("--publish"), install.serve()
    set_password(install)
    api, browser = Api(server.url, token), httpx2.Client(base_url=server.url, trust_env=False)
    sign_in(browser)
    diary, photo = entry_with_photo(api, "京都は雨だった。")
    api.ok("PATCH", f"/diaries/{diary['id']}", visibility="public", tags=["旅"])
    api.say("I walked by the river in the rain.")
    (file := tmp_path / "notes.txt").write_text("Rain again\n")
    install.run("batch_prompts", file)
    found, picture = hits(api), browser.get(photo).content
    assert all(found[:-1])
    before = everything(install)

    install.env |= {"DATABASE_URL": postgres.url, **bucket.settings}
    assert "Stop it first" in install.run("move_site", check=False).stderr
    server.terminate()
    server.wait()
    assert install.run("move_site").stdout == "Photos copied: 1\nEntries copied: 3\n"
    assert everything(install) == before
    assert "already holds a site" in install.run("move_site", check=False).stderr

    (install.folder / "photos").rename(tmp_path / "photos")
    install.serve(port=server.port)
    assert hits(api) == found
    assert browser.get("/diaries/").status_code == 200
    assert browser.get(photo).content == picture
    assert "1 skipped as done" in install.run("batch_prompts", file).stderr
    assert api.say("New rows get new ids.").named("saved")
