package dev.scheduler.bench.worker;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.scheduler.bench.side.BenchTask;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.stream.LongStream;
import java.util.zip.DeflaterOutputStream;
import org.junit.jupiter.api.Test;

class TallyTest {
  private static final long DUE = 1_800_000_000_000_000L;

  @Test
  void tasksThatRanOnceAndOnTimeHaveNoFaults() {
    assertThat(ran(0, LongStream.range(0, 130).toArray()).verdict(130).faults(130)).isEmpty();
  }

  @Test
  void aRepeatDoesNotHideAMissingTask() {
    assertThat(ran(0, 0, 2, 2).verdict(3).faults(3))
        .containsExactly("of 3 tasks 2 ran and 3 were accepted", "1 ran again");
  }

  @Test
  void aTaskThatStartsAMicrosecondEarlyIsAFault() {
    Tally tally = new Tally(0, 0);
    tally.started(Payload.of(0, DUE), DUE - 1);
    tally.accepted();
    assertThat(tally.verdict(1).faults(1)).containsExactly("1 ran early");
  }

  @Test
  void orderCountsOnlyWithinAKey() {
    assertThat(ran(2, 1, 3, 0, 2).verdict(4).faults(4)).isEmpty();
    assertThat(ran(2, 2, 1, 0, 3).verdict(4).faults(4)).containsExactly("2 ran out of order");
  }

  @Test
  void aTaskThatWasNotPartOfTheRunIsAFault() {
    assertThat(ran(0, 0, 1, BenchTask.MUST_WAIT).verdict(1).strangers()).isEqualTo(2);
  }

  @Test
  void latenessLeavesOutTheLeadIn() {
    Tally tally = new Tally(0, 1);
    tally.started(Payload.of(0, DUE), DUE + 9_000_000);
    for (int number = 1; number <= 100; number++) {
      tally.started(Payload.of(number, DUE), DUE + number * 10L);
    }
    Verdict verdict = tally.verdict(101);
    assertThat(List.of(verdict.p50Ms(), verdict.p99Ms(), verdict.worstMs()))
        .containsExactly(0.5, 0.99, 1.0);
  }

  @Test
  void payloadsAreJsonStringsOf200BytesThatDoNotCompressAway() throws IOException {
    ObjectMapper json = new ObjectMapper();
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (DeflaterOutputStream packer = new DeflaterOutputStream(packed)) {
      for (int number = 0; number < 500; number++) {
        byte[] payload = Payload.of(number, DUE + number);
        assertThat(json.readValue(payload, String.class)).hasSize(198);
        assertThat(Payload.number(payload)).isEqualTo(number);
        assertThat(Payload.dueMicros(payload)).isEqualTo(DUE + number);
        packer.write(payload);
      }
    }
    assertThat(packed.size()).isGreaterThan(500 * 135);
  }

  private static Tally ran(int keys, long... numbers) {
    Tally tally = new Tally(keys, 0);
    for (long number : numbers) {
      tally.started(Payload.of(number, DUE), DUE);
      tally.accepted();
    }
    return tally;
  }
}
