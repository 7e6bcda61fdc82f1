"""Services that are spelled in unlike ways. Each answers in this process, and really runs pytest."""

# ruff: noqa: RUF012

import os
import re
import subprocess
import sys
from urllib.parse import parse_qsl, unquote, urlsplit

from conformance.model.capabilities import Abilities
from conformance.transport import Reply, Result

TEXT, NUMBER, OBJECT, FLAG = ({"type": name} for name in ("string", "integer", "object", "boolean"))
TEST = "tests/test_companion.py"


def has_ended(place, spelled=str):
    busy = spelled("['accepted', 'created', 'queued', 'scheduled', 'started', 'submitted']")
    return f"!contains({busy}, {place}) && !ends_with(to_string({place}), '{spelled('ing')}')"


def taking(optional=None, **required):
    return {"type": "object", "properties": required | (optional or {}), "required": list(required)}


def json_body(schema):
    return {"requestBody": {"content": {"application/json": {"schema": schema}}}}


def tested(top):
    quiet = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    subprocess.run(
        [sys.executable, "-m", "pytest", TEST], cwd=top, env=quiet, check=True, capture_output=True
    )
    return {"passed": True, "tests": [TEST]}


class Service:
    """A target and its connection. A tool is the method of its name, and an exception is an error."""

    abilities, workspaces = Abilities(starts_process=False), None

    def __init__(self):
        self.called, self.top, self.polls = [], None, 0

    def connect(self, environment):
        return self

    def close(self):
        pass

    def ask(self, message):
        try:
            name, handler, arguments = self._handler(message.params)
            self.called.append(name)
            return Result(Reply(handler(**arguments)))
        except (AssertionError, TypeError, OSError) as error:
            return Result(Reply(None, repr(error)))

    def _handler(self, params):
        if "tool" in params:
            return params["tool"], getattr(self, re.sub(r"\W", "_", params["tool"])), params["arguments"]
        url = urlsplit(params["path"])
        for route, name in self.handlers.items():
            if found := re.fullmatch(route, f"{params['verb']} {url.path}"):
                named = {key: unquote(value) for key, value in found.groupdict().items()}
                body = {} if params["body"] is None else {"body": params["body"]}
                return name, getattr(self, name), named | dict(parse_qsl(url.query)) | body
        raise AssertionError(f"404 {url.path}")

    def after(self, *states):
        """The next of the job's states, and None once they have all been given."""
        self.polls += 1
        return states[self.polls - 1] if self.polls <= len(states) else None


class Nested(Service):
    """An SDK's models: arguments in an object behind a reference, and many tools that must be left alone."""

    tools = {
        "workspace.list": taking(),
        "workspace.open": taking(rootDir=TEXT, label=TEXT),
        "workspace.reindex": taking(workspace=TEXT),
        "workspace.close": taking(workspace=TEXT),
        "cache.purge": taking(workspace=TEXT),
        "delete_everything": taking(),
        "run_shell_command": taking(command=TEXT),
        "validate_plan": taking(plan=OBJECT),
        "impact.tests": taking(workspace=TEXT, files={"type": "array"}),
        "verify": taking(request={"$ref": "#/$defs/Ask"})
        | {
            "$defs": {
                "Ask": taking(
                    {"wait": FLAG, "note": TEXT}, workspace=TEXT, planJson=TEXT, mode={"enum": ["dry", "run"]}
                )
            }
        },
    }
    expected = {
        "setup": {
            "tool": "workspace.open",
            "arguments": "{rootDir: workspace.path, label: workspace.id}",
            "poll": "refresh",
        },
        "refresh": {"tool": "workspace.reindex", "arguments": "{workspace: setup.workspace.handle}"},
        "execute": {
            "tool": "verify",
            "arguments": "{request: {workspace: setup.workspace.handle, planJson: to_string(plan), "
            "mode: 'run', wait: `true`}}",
        },
        "teardown": {"tool": "workspace.close", "arguments": "{workspace: setup.workspace.handle}"},
    }

    def workspace_open(self, **given):
        self.top = given["rootDir"]
        return {"request_id": "r-1", "workspace": {"handle": "h-7", "root": self.top, "files": 12}}

    def workspace_reindex(self, workspace):
        assert workspace == "h-7"
        return {"ok": True}

    workspace_close = workspace_reindex

    def verify(self, request):
        assert (request["workspace"], request["mode"], request["planJson"][0]) == ("h-7", "run", "{")
        return tested(self.top)


class Queue(Service):
    """A job with a state and a result apart, and a state that the trial never sees."""

    tools = {
        "start_project": taking(name=TEXT, path=TEXT),
        "start_verification": taking(project=TEXT, scope=OBJECT),
        "create_user": taking(name=TEXT),
        "open_file": taking(path=TEXT),
        "delete_file": taking(path=TEXT),
        "cancel_job": taking(job_id=TEXT),
        "get_job_result": taking(job_id=TEXT),
        "get_project": taking(project=TEXT),
        "get_job_status": taking(job_id=TEXT),
    }
    descriptions = {"get_job_status": "One of QUEUED, ANALYSING, RUNNING, SUCCEEDED or FAILED."}
    expected = {
        "setup": {"tool": "start_project", "arguments": "{name: workspace.id, path: workspace.path}"},
        "execute": {
            "tool": "start_verification",
            "arguments": "{project: workspace.id, scope: plan}",
            "poll": "execute_job",
            "until": has_ended("state", str.upper),
        },
        "execute_job": {
            "tool": "get_job_status",
            "arguments": "{job_id: execute.id}",
            "poll": "execute_result",
        },
        "execute_result": {"tool": "get_job_result", "arguments": "{job_id: execute.id}"},
    }

    def start_project(self, name, path):
        self.name, self.top = name, path
        return "Added the project."

    def start_verification(self, project, scope):
        assert (project, "strategy" in scope) == (self.name, True)
        self.result = tested(self.top)
        return {"id": "j1", "state": "QUEUED"}

    def get_job_status(self, job_id):
        assert job_id == "j1"
        return {"id": "j1", "state": self.after("RUNNING") or "SUCCEEDED"}

    def get_job_result(self, job_id):
        assert self.polls > 1
        return self.result


class Chooser(Service):
    """It runs nothing, answers in text, and is not ready at first."""

    tools = {
        "record_test_result": taking(test=TEXT),
        "find_references": taking(symbol=TEXT),
        "affected_tests": taking({"limit": NUMBER, "changed_files": {"type": "array"}}, repo_path=TEXT),
    }
    expected = {
        "execute": {
            "tool": "affected_tests",
            "arguments": "{repo_path: workspace.path, changed_files: changed}",
            "until": "!contains(to_string(@), 'in progress')",
        }
    }

    def affected_tests(self, repo_path, changed_files):
        assert os.path.isfile(os.path.join(repo_path, *changed_files))
        return self.after("Indexing in progress") or f"1 test:\n{TEST}"


class Rest(Service):
    """Bare ids in routes under a prefix, an index that takes time, and the plan as the whole body."""

    document = {
        "servers": [{"url": "https://elsewhere.invalid/api/v3"}],
        "components": {"schemas": {"New": {"allOf": [taking(location=TEXT), taking({"branch": TEXT})]}}},
        "paths": {
            "/healthz": {"get": {}},
            "/projects": {"get": {}, "post": json_body({"$ref": "#/components/schemas/New"})},
            "/projects/{id}": {"get": {}, "delete": {}},
            "/projects/{id}/checks": {"post": {"summary": "Carry out a plan."} | json_body(OBJECT)},
            "/projects/{projectId}/checks/{id}": {"get": {}, "delete": {}},
        },
    }
    handlers = {
        "POST /api/v3/projects": "create",
        "GET /api/v3/projects/7": "project",
        "DELETE /api/v3/projects/7": "remove",
        "POST /api/v3/projects/7/checks": "check",
        "GET /api/v3/projects/7/checks/41": "job",
    }
    expected = {
        "setup": {
            "route": "POST /api/v3/projects",
            "arguments": "{location: workspace.path}",
            "poll": "setup_job",
            "until": has_ended("data.status"),
        },
        "setup_job": {"route": "GET /api/v3/projects/{setup.data.id}"},
        "execute": {
            "route": "POST /api/v3/projects/{setup.data.id}/checks",
            "arguments": "plan",
            "poll": "execute_job",
            "until": "data.finished",
        },
        "execute_job": {"route": "GET /api/v3/projects/{setup.data.id}/checks/{execute.data.id}"},
        "teardown": {"route": "DELETE /api/v3/projects/{setup.data.id}"},
    }

    def create(self, body):
        self.top = body["location"]
        return {"data": {"id": 7, "status": "indexing"}}

    def project(self):
        return {"data": {"id": 7, "status": self.after("indexing") or "ready"}}

    def remove(self):
        return ""

    def check(self, body):
        assert self.polls > 1
        assert "strategy" in body
        self.polls, self.result = 0, tested(self.top)
        return {"data": {"id": 41, "project_id": 7, "finished": False}}

    def job(self):
        return {
            "data": self.after({"id": 41, "finished": False}) or {"id": 41, "finished": True} | self.result
        }


class Stored(Service):
    """A plan is stored first and run by its id, with the path in the query. Its job has no state."""

    document = {
        "swagger": "2.0",
        "paths": {
            "/plans": {
                "post": {
                    "parameters": [
                        {"in": "query", "name": "cwd", "required": True, "type": "string"},
                        {"in": "body", "name": "body", "schema": taking(plan=OBJECT)},
                    ]
                }
            },
            "/plans/{plan_id}/execute": {"post": {}},
            "/executions": {"get": {"parameters": [{"in": "query", "name": "token", "required": True}]}},
        },
    }
    handlers = {"POST /plans": "store", "POST /plans/p1/execute": "execute", "GET /executions": "look"}
    expected = {
        "execute": {
            "route": "POST /plans?cwd={workspace.path}",
            "arguments": "{plan: plan}",
            "poll": "execute_job",
        },
        "execute_job": {
            "route": "POST /plans/{execute.plan_id}/execute",
            "poll": "execute_result",
            "until": '"outcome" || error',
        },
        "execute_result": {"route": "GET /executions", "arguments": "{token: execute_job.token}"},
    }

    def store(self, cwd, body):
        self.top = cwd
        return {"plan_id": "p1"}

    def execute(self, body):
        return {"token": "t9"}

    def look(self, token):
        assert token == "t9"
        return self.after({"outcome": None}, {"outcome": None}) or {"outcome": tested(self.top)}


class Terse(Service):
    """A document that describes no body, and a job whose first state could as well be its last."""

    document = {
        "paths": {
            "/repos": {"post": json_body(OBJECT)},
            "/repos/{slug}/runs": {"post": json_body(OBJECT)},
            "/runs/{run}": {"get": {}},
            "/runs/{run}/cancel": {"post": {}},
        }
    }
    handlers = {"POST /repos": "add", "POST /repos/shop/runs": "start", "GET /runs/3": "look"}
    expected = {
        "setup": {"route": "POST /repos", "arguments": "{root: workspace.path}"},
        "execute": {
            "route": "POST /repos/{setup.slug}/runs",
            "arguments": "{plan: plan}",
            "poll": "execute_job",
            "until": has_ended("status"),
        },
        "execute_job": {"route": "GET /runs/{execute.run}"},
    }

    def add(self, body):
        assert "root" in body
        self.top = body["root"]
        return {"slug": "shop", "status": "created"}

    def start(self, body):
        assert "plan" in body
        return {"run": 3, "status": "created"}

    def look(self):
        return self.after({"status": "created"}) or {
            "status": "green",
            "count": len(tested(self.top)["tests"]),
        }
