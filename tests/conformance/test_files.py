import os

from conformance.files import write_atomically


def test_a_link_and_a_pipe_are_written_through_and_not_replaced(tmp_path):
    (link := tmp_path / "link").symlink_to("real")
    write_atomically(link, "text")
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_atomically(pipe, "more")
    assert (link.is_symlink(), (tmp_path / "real").read_text()) == (True, "text")
    assert (pipe.is_fifo(), os.read(reader, 9)) == (True, b"more")
    os.close(reader)
