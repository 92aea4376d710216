package dev.scheduler.core.partition;

import static dev.scheduler.core.partition.Rig.record;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.query.TenantCall;
import dev.scheduler.core.settings.Edit;
import dev.scheduler.core.settings.Field;
import dev.scheduler.core.settings.Section;
import dev.scheduler.core.settings.StoredSettings;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EraserTest {
  private static final String STAYER = "'tenant':'stayer'";

  /** Each owner lasts for so long, and so dies at some stage of the erasure, again and again. */
  @ParameterizedTest
  @CsvSource({
    "16000000, 100000",
    "16000000, 1300",
    "16000000, 2100",
    "60000, 100000",
    "60000, 1700",
    "4000, 2900"
  })
  void nothingOfTheTenantIsLeftWhateverTheMemoryAndTheTakeovers(long memoryBytes, long ownerMs) {
    FlowRig flows = new FlowRig(new Rig(memoryBytes)) {};
    Rig rig = flows.rig;
    rig.publish(record("secret-parent", "'notify':true"));
    flows.suspend(
        flows.startOnly("secret-parent"),
        FlowRig.children("secret-step", Rig.records("secret-child-", 3)));
    rig.runAll();
    rig.publish(
        Rig.records("secret-keyed-", 150, "'orderingKey':'secret-key'", "'payload':'secret'"));
    rig.publish(Rig.records("secret-waits-", 40, "'after':'secret-never'"));
    rig.publish(record("secret-large", "'delay':'1h'", "'payload':'" + "secret".repeat(700) + "'"));
    rig.publish(Rig.records("other-", 20, STAYER, "'delay':'1h'"));
    rig.publish(record("other-0", STAYER, "'op':'cancel'"));
    Token running = rig.startOne();
    rig.pass(3 * Rig.CHECKPOINT_MS);
    rig.publish(record("secret-unsaved"));

    erase(rig);
    for (int owners = 0; !isDone(rig); owners++) {
      assertThat(owners).as("owners").isLessThan(500);
      rig.publish(record("secret-late-" + owners));
      rig.pass(Math.min(ownerMs, 30_000));
      rig.restart();
    }

    assertThat(rig.report(running, Rig.outcome(Event.SUCCEEDED))).isFalse();
    assertThat(Stream.of(Table.values()).filter(table -> has(rig, table, "secret"))).isEmpty();
    assertThat(has(rig, Table.FINISHED, "other-0")).isTrue();
    CompletableFuture<Map<String, TenantCall.Counts>> counts =
        rig.call(0, null, new TenantCall.Count("", 10));
    rig.settle();
    assertThat(counts.join()).isEqualTo(Map.of("stayer", new TenantCall.Counts(19, 0, 0)));
  }

  private static void erase(Rig rig) {
    Edit began = new Edit(Section.TENANT, "default", Field.ERASURE_BEGAN, "1");
    rig.tenants.save(rig.store, new StoredSettings(1, List.of(began), List.of())).join();
  }

  private static boolean isDone(Rig rig) {
    CompletableFuture<Map<String, Long>> erased = rig.call(0, null, new TenantCall.Erased());
    rig.settle();
    return erased.join().containsKey("default");
  }

  private static boolean has(Rig rig, Table table, String text) {
    return rig.store.rows(table).values().stream()
        .flatMap(List::stream)
        .flatMap(row -> Stream.of(row.key(), row.value()))
        .anyMatch(bytes -> new String(bytes.array(), ISO_8859_1).contains(text));
  }
}
