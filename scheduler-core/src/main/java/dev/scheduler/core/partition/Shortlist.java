package dev.scheduler.core.partition;

import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.query.Candidates;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Gathers the first candidates of a list from several sorted sources. */
final class Shortlist {
  private final Position from;
  private final int limit;
  private final NavigableMap<Position, TaskKey> tasks = new TreeMap<>();
  private Position next = Position.END;

  Shortlist(Position from, int limit) {
    this.from = from;
    this.limit = limit;
  }

  /** Nothing at or past this position can still make the list. */
  Position next() {
    return next;
  }

  void add(Position position, TaskKey key) {
    if (!position.before(from) && position.before(next)) {
      tasks.put(position, key);
      if (tasks.size() > limit) {
        unreadFrom(tasks.lastKey());
      }
    }
  }

  /** A source may have more from this position on. */
  void unreadFrom(Position position) {
    next = next.min(position);
    tasks.tailMap(next).clear();
  }

  Candidates candidates() {
    return new Candidates(tasks, next);
  }
}
