"""What each screen shows and does, without a browser."""

import os
import re

from tests.delegation.cast import Cast
from tests.page.scene import TOKEN
from tests.page.support import until
from tests.support.signing import arrive


def test_before_accept_no_screen_shows_or_finds_any_content(alice, bob, site):
    alice.write("sealed-path.py", "sealed code\n")
    identifier = alice.send(bob, "--wip", subject="the subject", text="sealed words")
    bob.run("pull")
    page, path = site(bob), f"handoffs/{identifier}"
    screens = ["", "lists/for_me", *(path + rest for rest in ("", "?tab=code", "?raw=1", "/take", "/reject", "/close"))]
    for got in map(page.get, screens):
        assert "the subject" in got.text and not re.search("sealed.(words|path|code)", got.html)
    assert "0 handoffs" in page.get("search?q=sealed&all=1").text
    page.get(f"approvals/{identifier}", 409)
    assert "sealed words" in page.answer(page.get(path)).text
    assert "1 handoff " in page.get("search?q=SEALED+code").text
    bob.run("retire", "alice", "--compromised")
    for rest in ("", "?tab=code"):
        got = page.get(path + rest)
        assert "SENDER KEY REJECTED" in got.text and not re.search("sealed.(words|path|code)|the subject", got.html)
    assert "0 handoffs" in page.get("search?q=sealed").text


def test_a_strangers_subject_is_neither_shown_nor_found(world, bob, site):
    identifier = arrive(world.person("mallory"), bob, items={"a": b"a"}, fields={"subject": "click here"})
    page = site(bob)
    for got in map(page.get, ("", f"handoffs/{identifier}", f"search?q={identifier[:8]}")):
        assert "sender not on your list" in got.text.lower() and "click here" not in got.html
    assert "0 handoffs" in page.get("search?q=click").text


def test_search_says_what_it_has_not_read_and_reads_that_on_request(alice, bob, site):
    for number in range(23):
        arrive(alice, bob, items={"a": b"needle" if number == 0 else b"hay"}, fields={"subject": f"Größe {number}"})
    bob.run("accept", "--all")
    page = site(bob)
    assert "23 handoffs" in page.get("search?q=GR%C3%96SSE").text and "23 handoffs" in page.get("search?q=alic").text
    first = page.get("search?q=needle")
    assert "0 handoffs" in first.text
    assert "Größe 0" in page.get("search" + first.link("Look inside the older ones too")).text


def test_rejecting_deletes_it_and_a_draft_can_be_deleted_alone(bob, waiting, site):
    page = site(bob)
    draft = bob.json("reply", waiting, "-m", "m")["id"]
    assert "No draft is waiting" in page.answer(page.get(f"approvals/{draft}"), answer="discard").text
    assert "It is deleted" in page.answer(page.get(f"handoffs/{waiting}/reject")).text
    assert bob.json("inbox", "--all")["bundles"] == [] and "was rejected" in page.get(f"handoffs/{waiting}", 404).text


def test_a_reply_with_a_secret_is_refused_and_its_text_is_kept(alice, bob, site):
    page, identifier = site(bob), alice.hand(bob)
    refused = page.answer(page.get(f"handoffs/{identifier}/reply"), text=f"Use </textarea>\r\n{TOKEN}")
    assert refused.status == 422 and f"Use &lt;/textarea&gt;\n{TOKEN}" in refused.html.replace("\r", "")
    assert bob.json("status")["drafts"] == []
    assert "Delivered to alice" in page.answer(page.answer(refused, text="Größe\r\nzwei"), answer="yes").text
    assert "Größe\nzwei\n" in alice.run("take", "--yes").out


def test_a_thread_lists_its_rounds_and_a_reply_shows_what_changed_since_i_sent_it(alice, bob, site):
    alice.write("a.py", "kept = 1\n"), alice.write("b.py", "old = 1\n")
    first = alice.send(bob, "--wip")
    worktree = bob.json("take", "--yes")["worktree"]
    with open(os.path.join(worktree, "b.py"), "a") as file:
        file.write("new = 2\n")
    page = site(bob)
    draft = page.answer(page.get(f"handoffs/{first}/reply"), wip="on")
    assert "On its way to alice" in page.answer(draft, answer="yes").text
    (reply,) = alice.json("pull")["received"]
    page, path = site(alice), f"handoffs/{reply['id']}"
    assert re.search(r"Waiting for you.*1\. to bob.*2\. from bob", page.get(path).text, re.DOTALL)
    since = page.answer(page.get(path))
    assert "new = 2" in since.text and "kept" not in since.text
    assert "kept = 1" in page.get(path + since.link("All of its code")).text


def test_the_page_works_in_the_repository_that_a_thread_is_of(alice, bob, site, tmp_path):
    alice.write("a.py", "code = 1\n")
    page = site(bob, cwd=tmp_path)
    assert "code = 1" in page.get(f"handoffs/{alice.hand(bob, '--wip')}?tab=code").text
    later = alice.send(bob)
    bob.run("pull")
    assert f"Accepted into {bob.repo}" in page.answer(page.get(f"handoffs/{later}")).text
    bob.run("open", later)


def test_code_whose_base_is_missing_says_what_to_run(alice, bob, site):
    alice.commit(), alice.git("push", "--quiet"), alice.write("a.py")
    assert "git fetch origin" in site(bob).get(f"handoffs/{alice.hand(bob, '--wip')}?tab=code").text


def test_commits_renames_modes_and_binary_files_are_named(alice, bob, site):
    alice.git("mv", "README.md", "AGENTS.md"), alice.commit("Move it\n\nThe body")
    alice.write("run.sh").chmod(0o755), alice.write("a.bin", b"\0\1")
    said = site(bob).get(f"handoffs/{alice.hand(bob, '--wip')}?tab=code").text
    for words in ("Move it", "rename from README.md", "steers agents or CI", "mode 100755", "Binary files"):
        assert words in said


def test_a_commit_that_changes_no_file_is_shown_before_it_leaves(alice, site):
    alice.commit("Empty\n\nA private remark")
    draft = alice.json("send", "--to", "bob", "-s", "s", "--wip")["id"]
    assert "A private remark" in site(alice).get(f"approvals/{draft}?tab=commits").text


def test_closing_the_worktree_that_the_page_runs_in_leaves_it_working(alice, bob, site):
    alice.write("a.py")
    identifier = alice.send(bob, "--wip")
    page = site(bob, cwd=(worktree := bob.json("take", "--yes")["worktree"]))
    closed = page.answer(page.get(f"handoffs/{identifier}/close"))
    assert closed.status == 200 and "Closed" in closed.text and not os.path.exists(worktree)
    page.get(f"handoffs/{identifier}")


def test_a_forward_shows_each_hop_and_the_worst_verdict(world, site):
    alice, bob, carol = (world.person(name) for name in ("alice", "bob", "carol"))
    alice.knows(bob), bob.knows(alice), bob.knows(carol), carol.knows(bob)
    forward = bob.json("forward", alice.hand(bob, text="her words"), "--to", "carol", "-m", "his words")["id"]
    page = site(bob)
    shown = page.get(f"approvals/{forward}?hop=2")
    assert "forwarded prompt" in shown.text and "her words" in shown.text
    page.answer(shown, answer="yes")
    carol.run("pull"), carol.run("accept", forward)
    said = site(carol).get(f"handoffs/{forward}").text
    assert "SENDER NOT ON YOUR LIST" in said and "written by a stranger" in said and "his words" in said
    assert "Of an earlier signer: nobody here knows this key" in said


def test_work_under_a_grant_shows_its_scope_and_a_revoked_one_is_not_accepted(world, site):
    cast = Cast(world)
    first, second = cast.work(), cast.work()
    page = site(cast.owner)
    assert "only under" in page.answer(page.get(f"handoffs/{first}")).text
    shown = page.get(f"handoffs/{second}")
    cast.owner.run("revoke", cast.grant)
    assert "withheld" in page.answer(shown).text and cast.owner.row(second)["state"] == "pending"
    assert "revoked" in page.get("people").text


def test_the_inbox_says_when_mail_cannot_be_collected(relayed, ui):
    _, bob, relay = relayed
    relay.stop()
    page = ui(bob)
    assert relay.address in until(lambda: "Stuck" in (said := page.get().text) and said)


def test_bad_addresses_and_forms_get_a_plain_error(alice, bob, site):
    page, path = site(bob), f"handoffs/{alice.hand(bob)}"
    for rest in ("?page=0", "?page=x", "?hop=-1", "?page=" + "9" * 5000):
        assert "is not a number" in page.get(path + rest, 400).text
    for address in (f"{path}?page=2", f"{path}?hop=2", f"{path}?tab=x", "handoffs/%3Cq%3E", "lists/x", "a/b/c"):
        assert "<q>" not in page.get(address, 404).html
    assert "git gage join" in page.answer(page.get("people"), name="carol").text
