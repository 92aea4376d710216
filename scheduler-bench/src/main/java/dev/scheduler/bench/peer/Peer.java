package dev.scheduler.bench.peer;

import dev.scheduler.bench.side.BenchTask;
import java.util.List;
import javax.sql.DataSource;

/** Another scheduler, on PostgreSQL. Its class is also the main class of its worker process. */
public interface Peer {
  /** Stores a batch of tasks through the peer's own API. */
  interface Publisher {
    void publish(List<BenchTask> tasks) throws Exception;
  }

  String name();

  /** Enough that its workers never find the table empty, and no more. */
  int maxUnfinished();

  /** Makes its tables. */
  Publisher setUp(DataSource database) throws Exception;

  /** SQL that deletes all tasks. */
  String clearSql();

  /** The thread counts to choose its best from. Empty if it keeps the one that it is tuned to. */
  default List<Integer> threadCounts() {
    return List.of();
  }
}
