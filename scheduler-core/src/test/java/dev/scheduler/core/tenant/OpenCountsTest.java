package dev.scheduler.core.tenant;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class OpenCountsTest {
  @Test
  void anHeirsTasksAreNotCountedAgainInAReportFromBeforeItsParentSplit() {
    OpenCounts counts = new OpenCounts();
    counts.hear(List.of(new OpenCounts.Report(Set.of(0), Map.of("acme", 100L), 1)));
    assertThat(counts.open("acme")).isEqualTo(100);

    counts.join(1, 2).add("acme", 50);
    assertThat(counts.open("acme")).isEqualTo(50);

    counts.hear(List.of(new OpenCounts.Report(Set.of(0), Map.of("acme", 50L), 2)));
    assertThat(counts.open("acme")).isEqualTo(100);
  }
}
