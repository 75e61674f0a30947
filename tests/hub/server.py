"""A small Hub on the loopback interface, for the real clients to talk to. It keeps everything in memory."""

import base64
import hashlib
import json
import re
import threading
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import yaml

TOKEN = "made-up-write-token"
LFS_SIZE = 100_000
REPO = r"(?P<id>[^/]+/[^/]+)"
API = rf"/api/(?P<type>model|dataset|space)s/{REPO}"
WEB = rf"/(?:(?P<type>dataset|space)s/)?{REPO}"


class Refusal(Exception):
    def __init__(self, status, message="", code=None, headers=None):
        headers = {"X-Error-Message": message, **({"X-Error-Code": code} if code else {}), **(headers or {})}
        self.response = status, {"error": message}, headers


@dataclass
class Repository:
    private: bool
    commits: dict = field(default_factory=dict)  # the files of each, oldest first
    refs: dict = field(default_factory=dict)
    pull_requests: list = field(default_factory=list)
    writable: bool = True

    def resolve(self, revision):
        if (commit := self.refs.get(revision, revision)) not in self.commits:
            raise Refusal(404, "Revision not found", "RevisionNotFound")
        return commit

    def files(self, revision="main"):
        return self.commits[self.resolve(revision)]

    def text(self, name="README.md", revision="main"):
        return self.files(revision)[name].decode()

    def commit(self, changes, ref="main", parent=None):
        """A file whose content is None is deleted."""
        files = {**self.commits.get(parent or self.refs.get(ref), {}), **changes}
        self.refs[ref] = hashlib.sha1(uuid.uuid4().bytes).hexdigest()
        self.commits[self.refs[ref]] = {name: content for name, content in files.items() if content is not None}
        return self.refs[ref]


@dataclass
class Fault:
    route: str
    action: object
    times: int


def object_id(content):
    if len(content) > LFS_SIZE:
        return hashlib.sha256(content).hexdigest()
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


class Hub:
    def __init__(self):
        self.lock = threading.RLock()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.hub = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.reset()
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def reset(self):
        self.repos, self.blobs, self.faults = {}, {}, []
        self.requests = []  # the route and the body of each
        self.neighbours = []  # the addresses of other servers that a test has started
        self.waits = []  # the seconds that clients would have slept

        self.access = {"role": "write"}

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def add(self, type, id, files=None, private=False):
        self.repos[type, id] = repo = Repository(private)
        repo.commit({".gitattributes": b"", **(files or {})})
        return repo

    def fail(self, route, action, times=1):
        """Meet the next requests with a `Refusal`, "drop", "drop the answer", or a function to run first."""
        self.faults.append(Fault(route, action, times))

    def take_fault(self, route):
        with self.lock:
            for fault in self.faults:
                if fault.route == route and fault.times > 0:
                    fault.times -= 1
                    return fault.action
        return None

    def ever_received(self, text):
        stored = [content for r in self.repos.values() for files in r.commits.values() for content in files.values()]
        return any(text.encode() in content for content in [*stored, *(body for _, body in self.requests)])


class Handler(BaseHTTPRequestHandler):
    ROUTES = (
        ("GET", "/api/whoami-v2", "whoami"),
        ("POST", "/api/repos/create", "create"),
        ("POST", "/api/validate-yaml", "validate"),
        ("GET", rf"{API}(?:/revision/(?P<revision>[^/]+))?", "info"),
        ("GET", rf"{API}/tree/(?P<revision>[^/]+)(?:/(?P<path>.*))?", "tree"),
        ("POST", rf"{API}/paths-info/(?P<revision>[^/]+)", "paths"),
        ("GET", rf"{API}/auth-check/write", "may_write"),
        ("GET", rf"{API}/discussions", "discussions"),
        ("GET", rf"{API}/xet-write-token/(?P<revision>[^/]+)", "xet_token"),
        ("POST", rf"{API}/preupload/(?P<revision>[^/]+)", "preupload"),
        ("POST", rf"{API}/commit/(?P<revision>[^/]+)", "commit"),
        ("POST", rf"{WEB}\.git/info/lfs/objects/batch", "lfs_batch"),
        ("PUT", r"/lfs/(?P<oid>\w+)", "lfs_put"),
        ("GET", rf"{WEB}/resolve/(?P<revision>[^/]+)/(?P<path>.+)", "download"),
    )

    def log_message(self, *args):
        pass

    def respond(self):
        self.hub, url = self.server.hub, urlsplit(self.path)
        self.query = dict(parse_qsl(url.query))
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        route, arguments = self.find_route(url.path)
        self.hub.requests.append((route, self.body))
        fault = self.hub.take_fault(route)
        if fault == "drop":
            return
        if callable(fault):
            fault()
        try:
            if isinstance(fault, Refusal):
                raise fault
            with self.hub.lock:
                answer = getattr(self, route)(**arguments)
            status, content, headers = answer if isinstance(answer, tuple) else (200, answer, {})
        except Refusal as refusal:
            status, content, headers = refusal.response
        if fault == "drop the answer":
            return
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = respond

    def find_route(self, path):
        for method, pattern, route in self.ROUTES:
            if method == self.command.replace("HEAD", "GET") and (found := re.fullmatch(pattern, path)):
                return route, {name: unquote(value) for name, value in found.groupdict().items() if value}
        return "unknown", {}

    def unknown(self):
        raise Refusal(404, "No such route")

    @property
    def signed_in(self):
        return self.headers.get("Authorization") == f"Bearer {TOKEN}"

    def repo(self, type, id):
        repo = self.hub.repos.get((type, id))
        if repo is None or (repo.private and not self.signed_in):
            raise Refusal(404 if self.signed_in else 401, "Repository not found", "RepoNotFound")
        return repo

    def whoami(self):
        if not self.signed_in:
            raise Refusal(401, "Invalid credentials in Authorization header")
        organisations = [{"name": "lab", "roleInOrg": "write"}, {"name": "library", "roleInOrg": "read"}]
        return {"type": "user", "name": "ada", "orgs": organisations, "auth": {"accessToken": self.hub.access}}

    def may_write(self, id, type="model"):
        self.whoami()
        repo = self.hub.repos.get((type, id))
        if self.hub.access["role"] == "read" or id.split("/")[0] not in ("ada", "lab") or (repo and not repo.writable):
            raise Refusal(403, "You have no write access")
        return {}

    def create(self):
        request = json.loads(self.body)
        type, id = request.get("type", "model"), f"{request['organization'] or 'ada'}/{request['name']}"
        self.may_write(id, type)
        answer = {"url": f"{self.hub.url}/{'' if type == 'model' else f'{type}s/'}{id}"}
        if (type, id) in self.hub.repos:
            return 409, answer, {}
        if type == "space" and request["sdk"] != "static":
            raise Refusal(402, "A free account gets only static Spaces")
        self.hub.add(type, id, private=request.get("visibility") == "private")
        return answer

    def validate(self):
        try:
            yaml.safe_load(json.loads(self.body)["content"].split("---")[1])
        except yaml.YAMLError as error:
            return 400, {"errors": [{"message": str(error)}]}, {}
        return {}

    def info(self, type, id, revision="main"):
        repo = self.repo(type, id)
        siblings = [{"rfilename": name} for name in repo.files(revision)]
        return {"id": id, "sha": repo.resolve(revision), "private": repo.private, "siblings": siblings}

    def listing(self, type, id, revision):
        entries = {}
        for name, content in self.repo(type, id).files(revision).items():
            entries[name] = {"type": "file", "path": name, "size": len(content), "oid": object_id(content)}
            while name := name.rpartition("/")[0]:
                entries[name] = {"type": "directory", "path": name, "oid": "0" * 40}
        return entries

    def tree(self, type, id, revision, path=""):
        entries = self.listing(type, id, revision)
        if path and entries.get(path, {}).get("type") != "directory":
            raise Refusal(404, "Entry not found", "EntryNotFound")
        if self.query.get("recursive", "").lower() == "true":
            return [entry for name, entry in entries.items() if not path or name.startswith(f"{path}/")]
        return [entry for name, entry in entries.items() if name.rpartition("/")[0] == path]

    def paths(self, type, id, revision):
        entries = self.listing(type, id, revision)
        return [entries[path] for key, path in parse_qsl(self.body.decode()) if key == "paths" and path in entries]

    def download(self, id, revision, path, type="model"):
        repo = self.repo(type, id)
        headers = {"X-Repo-Commit": repo.resolve(revision)}
        if (content := repo.files(revision).get(path)) is None:
            raise Refusal(404, "Entry not found", "EntryNotFound", headers)
        headers["ETag"] = f'"{object_id(content)}"'
        if span := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")):
            start, end = int(span[1]), min(int(span[2] or len(content)), len(content) - 1)
            return 206, content[start : end + 1], headers | {"Content-Range": f"bytes {start}-{end}/{len(content)}"}
        return 200, content, headers

    def preupload(self, type, id, revision):
        existing = self.repo(type, id).files(revision)
        files = json.loads(self.body)["files"]
        for file in files:
            file["uploadMode"] = "lfs" if file["size"] > LFS_SIZE else "regular"
            file["shouldIgnore"] = False
            file["oid"] = object_id(existing[file["path"]]) if file["path"] in existing else None
        return {"files": files}

    def lfs_batch(self, id, type="model"):
        self.may_write(id, type)
        objects = json.loads(self.body)["objects"]
        for blob in objects:
            if blob["oid"] not in self.hub.blobs:
                blob["actions"] = {"upload": {"href": f"{self.hub.url}/lfs/{blob['oid']}"}}
        return {"transfer": "basic", "objects": objects}

    def xet_token(self, type, id, revision):
        raise Refusal(501, "This Hub has no Xet storage, only its failures")

    def lfs_put(self, oid):
        self.hub.blobs[hashlib.sha256(self.body).hexdigest()] = self.body
        return {}

    def discussions(self, type, id):
        common = {"createdAt": "2024-01-01T00:00:00.000Z", "repo": {"name": id, "type": type}, "isPullRequest": True}
        found = [
            request | common
            for request in self.repo(type, id).pull_requests
            if self.query.get("status", "all") in ("all", request["status"])
            and self.query.get("author") in (None, request["author"]["name"])
        ]
        return {"discussions": found, "count": len(found), "start": 0}

    def commit(self, type, id, revision):
        self.whoami()
        repo, ref, link = self.repo(type, id), revision, None
        header, *lines = (json.loads(line) for line in self.body.splitlines())
        header, parent = header["value"], repo.resolve(revision)
        if "create_pr" in self.query:
            number = len(repo.pull_requests) + 1
            request = {"num": number, "title": header["summary"], "description": header["description"]}
            repo.pull_requests.append(request | {"status": "open", "author": {"name": "ada"}})
            ref, link = f"refs/pr/{number}", f"{self.hub.url}/{id}/discussions/{number}"
            parent = header.get("parentCommit", parent)
        elif not revision.startswith("refs/pr/"):
            self.may_write(id, type)
        if header.get("parentCommit", parent) != parent:
            raise Refusal(412, "The branch has moved")
        changes = {
            file["path"]: self.hub.blobs[file["oid"]] if "oid" in file else base64.b64decode(file["content"])
            for file in (line["value"] for line in lines if line["key"] != "deletedFile")
        } | {line["value"]["path"]: None for line in lines if line["key"] == "deletedFile"}
        commit = repo.commit(changes, ref, parent)
        prefix = "" if type == "model" else f"{type}s/"
        return {
            "commitOid": commit,
            "commitUrl": f"{self.hub.url}/{prefix}{id}/commit/{commit}",
            "pullRequestUrl": link,
        }
