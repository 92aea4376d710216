package dev.scheduler.server.instance;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import dev.scheduler.server.rig.PlainWorker;
import dev.scheduler.server.rig.TestService;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RestoreIT {
  @Test
  void afterARestoreTasksReplayFromTheOffsetsThatTheBackupHolds() {
    try (TestService service = TestService.start("restore", Map.of());
        CqlSession cassandra = PlainCassandra.connect()) {
      PlainWorker worker = PlainWorker.inNewPool(service.http());
      String done = worker.submit();
      worker.runNext();
      String waiting = worker.submit();
      service.http().task(waiting);
      List<String> backup = new ArrayList<>();
      service.restart(() -> backup.addAll(Dump.rows(cassandra, "restore")));
      String later = worker.submit();
      assertThat(worker.runNext(2)).containsExactlyInAnyOrder(waiting, later);
      service.kafka().awaitCheckpoints();

      service.restart(
          () -> {
            Dump.tables(cassandra, "restore")
                .forEach(table -> cassandra.execute("TRUNCATE " + table));
            backup.forEach(cassandra::execute);
          });

      assertThat(worker.runNext(2)).containsExactlyInAnyOrder(waiting, later);
      assertThat(service.http().events(done)).containsExactly("scheduled", "started", "succeeded");
      assertThat(service.http().events(later)).containsExactly("scheduled", "started", "succeeded");
    }
  }
}
