"""Pull requests in GitHub's JSON."""

import itertools
import json

SITE = "https://github.example/acme/shop"
_ids = itertools.count(1000)


def comment(text, login="maintainer", role="MEMBER", time="2024-03-02T10:00:00Z"):
    user = {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}
    return {"id": next(_ids), "body": text, "user": user, "author_association": role, "created_at": time}


def thread(path, code, line, *comments):
    """On the last line of `code`, in a commit that no clone has."""
    hunk = "\n".join(["@@ -0,0 +1,9 @@", *(f"+{text}" for text in code.splitlines())])
    place = {"path": path, "diff_hunk": hunk, "original_line": line, "original_commit_id": "f" * 40, "side": "RIGHT"}
    return [one | place | ({"in_reply_to_id": comments[0]["id"]} if at else {}) for at, one in enumerate(comments)]


def pull(number, title, opening, state="merged", *, discussion=(), threads=(), commits=(), files=(), **fields):
    """`commits` are hashes, each with its author's time and its message."""
    address = f"{SITE}/pull/{number}"
    own = {
        "number": number,
        "html_url": address,
        "title": title,
        "state": "open" if state == "open" else "closed",
        "merged_at": "2024-03-03T10:00:00Z" if state == "merged" else None,
        "updated_at": f"2024-03-03T10:{number // 60:02}:{number % 60:02}Z",
        "head": {"sha": commits[-1][0] if commits else "e" * 40},
    }
    return {
        "pull": opening | own | fields,
        "discussion": [one | {"html_url": f"{address}#issuecomment-{one['id']}"} for one in discussion],
        "comments": [one | {"html_url": f"{address}#discussion_r{one['id']}"} for many in threads for one in many],
        "commits": [{"sha": sha, "commit": {"author": {"date": at}, "message": text}} for sha, at, text in commits],
        "files": [{"filename": name} for name in files],
    }


def write_backup(folder, *pulls):
    (folder / "pulls").mkdir(parents=True, exist_ok=True)
    for one in pulls:
        events = [said | {"event": "commented"} for said in one["discussion"]]
        events += [made["commit"] | {"event": "committed", "sha": made["sha"]} for made in one["commits"]]
        whole = {"type": "pull", "pull": one["pull"], "events": events, "comments": one["comments"]}
        (folder / "pulls" / f"{one['pull']['number']}.json").write_text(json.dumps(whole))
    return folder
