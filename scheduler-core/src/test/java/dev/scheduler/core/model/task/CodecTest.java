package dev.scheduler.core.model.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.bytes.MalformedException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class CodecTest {
  private static final TaskKey KEY = new TaskKey("acme", "k", "größe-😀");
  private static final TaskSpec SPEC =
      new TaskSpec(
          "mail",
          "pdf",
          -9,
          Bytes.utf8("{}"),
          1_000,
          RetryPolicy.DEFAULT,
          60_000,
          5_000L,
          3L,
          "00-ab");

  /** Stored data has this form, so it must stay readable. */
  private static final String STORED =
      "186772c3b6c39f652df09f98800861636d65026b086d61696c0670646611d00f14d00f80bab703c0a9070190"
          + "4e0106010a30302d6162047b7d0101010ee80704017fffffffffffffff0277f8c0070101086d61696c0670"
          + "6466111214d00f80bab703c0a90701904e0106010a30302d6162047b7d010231010862757379060002c701"
          + "0000066f6e65050dc701020862757379027780000000000000050302f80a04000674776f";

  private static final Task RUNNING =
      new Task(
          KEY,
          SPEC,
          State.RUNNING,
          7,
          1_500,
          Task.Placement.DUE,
          true,
          2,
          new Attempt(-1, "w", 61_500, true),
          SPEC.withRunAt(9),
          Bytes.utf8("1"),
          "busy",
          List.of(
              new HistoryEntry(900, Event.SCHEDULED, "one", 0, "", "", null),
              new HistoryEntry(
                  800, Event.FAILED, "one", 1, "w", "busy", new HistoryEntry.Ending(5, true)),
              new HistoryEntry(1_500, Event.STARTED, "two", 2, "w", "", null)),
          null,
          null);

  @Test
  void aTaskKeepsItsStoredForm() {
    assertThat(HexFormat.of().formatHex(write(RUNNING).array())).isEqualTo(STORED);
    assertThat(read(Bytes.wrap(HexFormat.of().parseHex(STORED)))).isEqualTo(RUNNING);
  }

  @Test
  void aTaskThatIsCutShortAnywhereIsMalformed() {
    byte[] whole = write(RUNNING).array();

    for (int length = 0; length < whole.length; length++) {
      Bytes cut = Bytes.wrap(Arrays.copyOf(whole, length));
      assertThatThrownBy(() -> read(cut)).isInstanceOf(MalformedException.class);
    }
  }

  @Property(seed = "1", tries = 200)
  void aTaskComesBackAsItWasAfterAnyLife(@ForAll long seed) {
    Random random = new Random(seed);
    PartitionClock clock = new PartitionClock(0);
    Lifecycle lifecycle = new Lifecycle("one", clock, random, new FormatGate(FormatGate.NEWEST));
    List<Event> ends = List.of(Event.SUCCEEDED, Event.FAILED, Event.RELEASED, Event.LOST);
    Task task =
        lifecycle.schedule(
            KEY, random.nextBoolean() ? SPEC : TaskSpec.unknown(0), FlowState.NONE, "");
    for (int step = 0; step < 60; step++) {
      clock.set(random.nextInt(7_000));
      Outcome outcome =
          new Outcome(ends.get(random.nextInt(4)), random.nextBoolean(), null, "é", null);
      if (!task.open() || random.nextInt(5) == 0) {
        task =
            Lifecycle.canRetry(task) && random.nextBoolean()
                ? lifecycle.retry(task, false)
                : lifecycle.replace(task, SPEC);
      } else if (random.nextInt(5) == 0) {
        task = lifecycle.cancel(task, "");
      } else {
        task =
            task.pending() ? lifecycle.start(task, "w" + step % 3) : lifecycle.end(task, outcome);
      }
      assertThat(read(write(task))).isEqualTo(task);
    }
  }

  @Property(seed = "1", tries = 300)
  void numbersComeBackAndSortableOnesSortAsBytes(@ForAll long first, @ForAll long second) {
    ByteReader in = new ByteReader(new ByteWriter(0).number(first).sortable(second).toBytes());
    Bytes one = new ByteWriter().sortable(first).toBytes();
    Bytes other = new ByteWriter().sortable(second).toBytes();

    assertThat(List.of(in.number(), in.sortable())).containsExactly(first, second);
    assertThat(Integer.signum(one.compareTo(other))).isEqualTo(Long.compare(first, second));
  }

  @Test
  void aRunningAttemptComesBackAsItWas() {
    RunningAttempt attempt = RunningAttempt.of(31, RUNNING);
    ByteWriter out = new ByteWriter();
    attempt.write(out);

    assertThat(RunningAttempt.read(31, new ByteReader(out.toBytes()))).isEqualTo(attempt);
  }

  @Test
  void aTokenComesBackFromItsTextAndOtherTextIsNoToken() {
    Token token = new Token(31, KEY, Long.MIN_VALUE);

    assertThat(Token.parse(token.text())).isEqualTo(token);
    assertThat(List.of("", "not a token", token.text() + "AAAA", token.text().substring(0, 20)))
        .allSatisfy(text -> assertThat(Token.parse(text)).isNull());
  }

  private static Bytes write(Task task) {
    ByteWriter out = task.key().write(new ByteWriter());
    TaskCodec.writeSpec(out, task.spec());
    TaskCodec.writeProgress(out, task);
    return out.toBytes();
  }

  private static Task read(Bytes bytes) {
    ByteReader in = new ByteReader(bytes);
    return TaskCodec.readProgress(in, TaskKey.read(in), TaskCodec.readSpec(in));
  }
}
