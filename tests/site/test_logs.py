import logging
import sys

from diaryai.logs import DiscreetFormatter


def test_a_logged_error_says_where_but_not_what_was_written():
    written = "my " + "secret"
    try:
        raise ValueError(written)
    except ValueError:
        record = logging.LogRecord("diary", logging.ERROR, __file__, 1, "It failed", (), sys.exc_info())
    line = DiscreetFormatter().format(record)
    assert "ValueError" in line and "test_logs.py" in line and written not in line
