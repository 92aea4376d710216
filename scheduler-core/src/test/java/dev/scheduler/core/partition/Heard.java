package dev.scheduler.core.partition;

import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.partition.tables.Rejection;
import dev.scheduler.core.pool.Assignment;
import dev.scheduler.core.pool.AttemptChange;
import dev.scheduler.core.pool.Update;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.task.QueueKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Keeps what a partition says and reports. */
final class Heard implements Outbox, Observer {
  final FakeLog log = new FakeLog();
  final List<String> losses = new ArrayList<>();
  int crowdedScans;
  final Map<QueueKey, Long> offers = new HashMap<>();
  final List<Update> updates = new ArrayList<>();
  final List<Assignment> handedOut = new ArrayList<>();
  final List<String> damage = new ArrayList<>();
  final List<String> repairs = new ArrayList<>();
  TopicPosition position = TopicPosition.NONE;
  TopicPosition committed = TopicPosition.NONE;
  long expiredRecords;
  int retries;

  @Override
  public void running(long epoch, TopicPosition from) {
    position = from;
  }

  @Override
  public void committed(TopicPosition durable) {
    committed = durable;
  }

  @Override
  public void toPool(String pool, Update update) {
    updates.add(update);
    offers.putAll(update.offers());
    for (AttemptChange change : update.changes()) {
      if (change instanceof AttemptChange.Live live && live.work() != null) {
        handedOut.add(live.work());
      }
    }
  }

  @Override
  public void recordsExpired(long count) {
    expiredRecords += count;
  }

  @Override
  public void damaged(String what) {
    damage.add(what);
  }

  @Override
  public void repaired(String what) {
    repairs.add(what);
  }

  @Override
  public void retrying(Throwable cause) {
    retries++;
  }

  @Override
  public void read(TopicPosition from) {
    log.read(from);
  }

  @Override
  public void recordsLost(String report) {
    losses.add(report);
  }

  @Override
  public void crowded() {
    crowdedScans++;
  }

  @Override
  public void consumed(long bytes) {}

  @Override
  public void happened(Event event, Task task) {}

  @Override
  public void fetched(long delayMs) {}

  @Override
  public void forwarded() {}

  @Override
  public void rejected(Rejection rejection) {}
}
