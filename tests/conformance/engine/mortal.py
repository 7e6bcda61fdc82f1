"""Plays batches whose workers are killed at a chosen moment, and prints what came of it."""

import os
import signal
import sys
import time
from contextlib import closing
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

from conformance.cli.target import make_target
from conformance.engine.harness import Scratch
from conformance.engine.pool import play_all
from conformance.engine.session import Session
from conformance.engine.worker import Worker
from conformance.errors import Blocked

LARGE = 8 * 2**20
MARK = Path("reached")


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def halfway_through_sending(act):
    send = Connection._send

    def send_half(connection, data):
        if len(data) >= LARGE:
            send(connection, data[: LARGE // 2])
            MARK.touch()
            act()
        send(connection, data)

    Connection._send = send_half


@dataclass
class Batch:
    name: str
    ballast: bytes = bytes(LARGE)

    def __setstate__(self, state):
        """Runs in the worker."""
        vars(self).update(state)
        Worker.play = lambda _, batch, *__: batch.play()

    def play(self):
        if self.name == "killed-always" or (self.name == "killed-sending" and not MARK.exists()):
            halfway_through_sending(die)
        elif self.name == "killed-playing" and not MARK.exists():
            MARK.touch()
            die()
        elif self.name == "stuck-sending":
            halfway_through_sending(lambda: time.sleep(600))
        elif self.name == "raises":
            raise KeyError("oops")
        return self.ballast


def main(names):
    scratch = Scratch.make(make_target(command="true"))
    session = Session(scratch)
    try:
        with closing(play_all(session, map(Batch, names), 2)) as results:
            for number, _, played in results:
                print(number, len(played), flush=True)
                if "stuck-sending" in names:
                    while not MARK.exists():
                        time.sleep(0.01)
                    break
    except Blocked as error:
        print(error)
    finally:
        scratch.clear()


if __name__ == "__mp_main__" and "killed-starting" in sys.argv and not MARK.exists():
    MARK.touch()
    die()
if __name__ == "__main__":
    main(sys.argv[1:])
