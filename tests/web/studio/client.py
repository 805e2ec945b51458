"""One draft, worked on through the studio's requests as the browser does."""

import json

from tests.web.studio import shop


class Draft:
    def __init__(self, client, *pages, text=None):
        """A page is its text, or its text and URL. With no `text`, the wrapper is blank."""
        self.client, self.pages, self.lessons, self.saved = client, [], [], {}
        self.text = text or ""
        for page in pages or [shop.HTML]:
            self.open(*(page if isinstance(page, tuple) else [page]))
        if text is None:
            self.text = self.post("fit", anew=True).json()["text"]
            assert self.edit("clear") == []

    def open(self, text, url=shop.URL):
        self.page = self.client.post("/studio/pages", json={"text": text, "url": url}).json()["id"]
        self.pages.append(self.page)

    def post(self, job, **more):
        draft = {"text": self.text, "pages": self.pages, **self.saved}
        return self.client.post(
            f"/studio/work/{job}", json={"drafts": [draft], "page": self.page, **more}
        )

    def edit(self, kind, field="", value="", lessons=()):
        """Return the notes, or else the error's message."""
        edit = {"kind": kind, "field": field, "value": value, "lessons": lessons}
        reply = self.post("edit", edit=edit).json()
        self.text = reply.get("text", self.text)
        return reply["notes"] if "notes" in reply else reply["error"]["message"]

    def nodes(self):
        return self.client.get(f"/studio/pages/{self.page}").json()["nodes"]

    def pick(self, *wanted, nth=0, **more):
        """Each wanted element is named by its text, or by a key of data."""
        nodes = self.nodes()
        named = [
            (n[1].strip(), n[0]) if len(n) == 2 else (n[4].get("data-mmd-key"), n[1]) for n in nodes
        ]
        numbers = [[number for name, number in named if name == each][nth] for each in wanted]
        return {"page": self.page, "elements": numbers, **more}

    def learn(self, field, *wanted, **more):
        self.lessons.append((field, self.pick(*wanted, **more)))
        return self.edit("learn", field, lessons=[e for name, e in self.lessons if name == field])

    def values(self, path):
        """Return what each page gives."""
        [field] = (each for each in self.report()["fields"] if each["path"] == path)
        return [cell["values"] for cell in field["cells"]]

    def report(self):
        return self.post("report").json()

    def record(self):
        return json.loads(self.report()["json"])

    def save(self, file="lamps.yaml", **more):
        reply = self.post("save", files={0: file}, **more)
        if reply.is_success:
            self.saved = {"file": file, "saved": self.text}
        return reply
