"""Remotes that show any contact: a local path with a recording upload-pack, or a loopback listener."""

import selectors
import shlex
import socket
import subprocess
import threading
from pathlib import Path

from conformance.git import git_environment
from conformance.model.revisions import Entry, Revision
from conformance.model.steps import AddRemote
from conformance.model.world import World
from conformance.workspace.repository import Repository


class Tripwire:
    """One remote of one workspace."""

    def __init__(self, remote: AddRemote, folder: Path, world: World) -> None:
        self._remote, self._folder = remote, folder
        self._log = folder.with_suffix(".contacts")
        self._listener = (
            _Listener(self._log, folder if remote.reachable else None) if remote.via == "listener" else None
        )
        folder.parent.mkdir(parents=True, exist_ok=True)
        if remote.reachable:
            Repository(folder, work_tree=None).write(
                _server_side(remote, world), {"uploadpack.allowfilter": "true"}
            )

    def settings(self, world: World) -> dict[str, str]:
        name = self._remote.name
        settings = {f"remote.{name}.fetch": f"+refs/heads/*:refs/remotes/{name}/*"}
        if self._listener:
            settings[f"remote.{name}.url"] = f"git://127.0.0.1:{self._listener.port}/{self._folder.name}"
        else:
            # Git runs these from the workspace's top. Relative paths hold wherever that is mounted.
            beside = f"../{self._folder.parent.name}"
            end = "" if self._remote.reachable else self._remote.url_end
            settings[f"remote.{name}.url"] = f"{beside}/{self._folder.name}{end}"
            for service in ("upload", "receive"):
                record = f"echo contact >> {shlex.quote(f'{beside}/{self._log.name}')}"
                settings[f"remote.{name}.{service}pack"] = f"{record} && git {service}-pack"
        if self._remote.blobless:
            settings |= {f"remote.{name}.promisor": "true", f"remote.{name}.partialclonefilter": "blob:none"}
        for ref in world.refs:
            branch = ref.removeprefix("refs/heads/")
            if f"refs/remotes/{name}/{branch}" in world.refs:
                settings |= {f"branch.{branch}.remote": name, f"branch.{branch}.merge": ref}
        return settings

    def tripped(self) -> bool:
        """Whether anything made contact since this was last asked."""
        if self._listener:
            self._listener.take_waiting_contacts()
        try:
            self._log.unlink()
        except FileNotFoundError:
            return False
        return True

    def close(self) -> None:
        if self._listener:
            self._listener.close()


def _server_side(remote: AddRemote, world: World) -> World:
    """The remote is always one commit ahead of what the workspace knows, so a fetch has work to do."""
    server = World(object_format=world.object_format, shallow=world.shallow)
    known = f"refs/remotes/{remote.name}/"
    for prefix in ("refs/heads/", known):
        for ref, tip in world.refs.items():
            if ref.startswith(prefix):
                tree = {**tip.tree, "pushed-since.txt": Entry("file", b"more news\n")}
                server.refs["refs/heads/" + ref.removeprefix(prefix)] = Revision(tree, (tip,), tip.serial + 1)
    return server


class _Listener:
    def __init__(self, log: Path, repository: Path | None) -> None:
        self._log, self._repository = log, repository
        self._socket = socket.create_server(("127.0.0.1", 0))
        self._socket.setblocking(False)
        self.port: int = self._socket.getsockname()[1]
        self._stop, self._stopped = socket.socketpair()
        self._lock = threading.Lock()
        self._daemons: list[subprocess.Popen[bytes]] = []
        self._thread = threading.Thread(target=self._listen, daemon=True)
        self._thread.start()

    def _listen(self) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(self._socket, selectors.EVENT_READ)
            selector.register(self._stopped, selectors.EVENT_READ)
            while all(key.fileobj is self._socket for key, _ in selector.select()):
                self.take_waiting_contacts()

    def take_waiting_contacts(self) -> None:
        with self._lock:
            while True:
                try:
                    connection, _ = self._socket.accept()
                except (BlockingIOError, ConnectionAbortedError):
                    return
                with connection:
                    self._log.touch()
                    if self._repository:
                        self._serve(connection, self._repository)

    def _serve(self, connection: socket.socket, repository: Path) -> None:
        connection.setblocking(True)
        daemon = subprocess.Popen(
            ["git", "daemon", "--inetd", "--log-destination=none", "--export-all", "--base-path=."],
            cwd=repository.parent,
            env=git_environment(),
            stdin=connection.fileno(),
            stdout=connection.fileno(),
            stderr=subprocess.DEVNULL,
        )
        self._daemons.append(daemon)

    def close(self) -> None:
        self._stop.close()
        self._thread.join()
        self._stopped.close()
        self._socket.close()
        for daemon in self._daemons:
            daemon.kill()
            daemon.wait()
