import re

from tests.support.entries import PASSWORD, picture


def set_password(install):
    change = f"owner = Writer.objects.get(); owner.set_password({PASSWORD!r}); owner.save()"
    install.run("shell", "-c", change)


def sign_in(browser, password=PASSWORD):
    page = browser.get("/accounts/login/")
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page.text)[1]
    form = {"login": "owner", "password": password, "csrfmiddlewaretoken": token}
    return browser.post("/accounts/login/", data=form, headers={"Origin": str(browser.base_url).rstrip("/")})


def entry_with_photo(api, body="It rained."):
    photo = api.post("/photos", files={"file": ("rain.jpg", picture())}).json()
    return api.ok("POST", "/diaries", title="Rain", body=body, photos=[photo["id"]]), photo["url"]
