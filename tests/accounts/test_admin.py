import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission

from diary.accounts import roles
from diary.models import Diary, Writer
from tests.accounts.doing import client_of
from tests.support.entries import PASSWORD, entry

LIST = "/admin/diary/writer/"


def act(client, action, *writers, **more):
    return client.post(LIST, {"action": action, "_selected_action": [each.pk for each in writers], **more})


def test_an_owner_changes_the_roles_of_others_only(owner, writer):
    client = client_of(owner)
    for action, role in [
        ("make_reviewer", "Reviewer"),
        ("make_owner", "Owner"),
        ("make_writer", "Writer"),
        ("deactivate", "Deactivated"),
        ("reactivate", "Writer"),
    ]:
        act(client, action, writer, owner)
        assert [roles.describe(each) for each in Writer.objects.order_by("pk")] == ["Owner", role]


def test_no_permission_lets_a_reviewer_manage_accounts(reviewer, writer):
    reviewer.user_permissions.set(Permission.objects.all())
    assert act(client_of(reviewer), "make_owner", writer).status_code == 403
    assert not Writer.objects.filter(is_superuser=True).exists()


def test_an_owner_cannot_become_another_writer_or_read_their_secrets(owner, writer):
    Writer.objects.filter(pk=writer.pk).update(style_note="Secret style")
    client = client_of(owner)
    page = client.get(f"{LIST}{writer.pk}/change/").text
    assert "Secret style" not in page
    assert writer.password[-12:] not in page
    client.post(f"{LIST}{writer.pk}/password/", {"password1": "taken over now", "password2": "taken over now"})
    assert client.post(f"{LIST}{writer.pk}/change/", {"username": "x", "password": "x"}).status_code == 403
    assert client.get(f"{LIST}add/").status_code == 403
    for query in ("password__startswith=m", "style_note__contains=S", "diaries__current__body__contains=a"):
        assert client.get(f"{LIST}?{query}").status_code == 400
    for path in ("mfa/authenticator/", "mfa/authenticator/add/", "account/emailaddress/", "diary/apitoken/"):
        assert client.get(f"/admin/{path}").status_code == 404
    assert Writer.objects.get(username="writer").check_password(PASSWORD)


@pytest.mark.parametrize("bulk", [False, True])
def test_deleting_names_no_entry_and_removes_them_all(transactional_db, owner, writer, bulk):
    written = entry(writer, title="Private title")
    client, path = client_of(owner), f"{LIST}{writer.pk}/delete/"
    question = (act(client, "delete_selected", writer) if bulk else client.get(path)).text
    assert "writer, with all their entries" in question
    assert "Private title" not in question
    assert written.uid not in question
    act(client, "delete_selected", writer, post="yes") if bulk else client.post(path, {"post": "yes"})
    assert (list(Writer.objects.all()), Diary.objects.count(), LogEntry.objects.count()) == ([owner], 0, 0)


def test_an_owner_cannot_delete_their_own_account_in_the_admin(transactional_db, owner):
    client = client_of(owner)
    assert client.post(f"{LIST}{owner.pk}/delete/", {"post": "yes"}).status_code == 403
    assert act(client, "delete_selected", owner, post="yes").status_code == 403
    assert Writer.objects.get() == owner
