import threading

import dagster as dg
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage

from optret_assets.graph.event_log import EventLog


def test_dagsters_own_class_follows_the_events_as_they_are_stored(tmp_path):
    writer, reader, seen = EventLog(str(tmp_path)), ConsolidatedSqliteEventLogStorage(str(tmp_path)), threading.Event()
    writer.store_event(dg.EventLogEntry(None, "INFO", "first", "a run", 1.0))
    reader.watch("a run", None, lambda event, cursor: event.user_message == "second" and seen.set())
    writer.store_event(dg.EventLogEntry(None, "INFO", "second", "a run", 2.0))
    assert seen.wait(30)
    assert [event.user_message for event in reader.get_logs_for_run("a run")] == ["first", "second"]
    reader.dispose()
    writer.dispose()
