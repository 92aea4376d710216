package dev.scheduler.core.actor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.pool.Poll;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.settings.Edit;
import dev.scheduler.core.settings.Field;
import dev.scheduler.core.settings.Section;
import dev.scheduler.core.settings.StoredSettings;
import dev.scheduler.core.wire.Question;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class BusyPoolTest extends Stage {
  @Test
  void g7AWorkerWhosePollWaitsInThePoolsMailboxIsNotLost() {
    AtomicBoolean blockNextWrite = new AtomicBoolean();
    CompletableFuture<Void> blocked = new CompletableFuture<>();
    CompletableFuture<Void> release = new CompletableFuture<>();
    AtomicInteger epochReads = new AtomicInteger();
    start(
        storeWith(
            method -> {
              epochReads.addAndGet(method.equals("epoch") ? 1 : 0);
              if (method.equals("write") && blockNextWrite.getAndSet(false)) {
                blocked.complete(null);
                release.join();
              }
              return null;
            }));
    awaitReady();
    topic.add("a");
    Token token = take("a");
    setLease("2s");
    poll(1, Set.of(token), 0);

    // The pool stores new settings on its own thread, and so is held up in that write.
    blockNextWrite.set(true);
    var unused =
        directory.ask(
            new Question.View(
                "default",
                new StoredSettings(
                    2, List.of(new Edit(Section.POOL, "", Field.LEASE, "2s")), List.of())));
    blocked.join();
    int before = epochReads.get();
    CompletableFuture<Poll.Reply> waiting =
        directory.ask(
            new Question.Polled(
                "default", new Poll("w", 1, Set.of(token), 5_000, null, null, false)));
    try {
      eventually().until(() -> epochReads.get() > before);
      // This answer comes after that of the Slave's own read of the epoch.
      directory.partitions().call(0, null, new Call.Epoch()).join();
    } finally {
      release.complete(null);
    }

    assertThat(((Poll.Work) waiting.join()).cancel()).isEmpty();
    assertThat(succeed(token)).isTrue();
  }
}
