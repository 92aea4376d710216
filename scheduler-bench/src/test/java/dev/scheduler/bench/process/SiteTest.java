package dev.scheduler.bench.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class SiteTest {
  @Test
  void closingEndsItsProcessesAndDeletesItsFolder() {
    Site site = new Site("test", false);
    Child child = site.start("cat", new ProcessBuilder("cat"));
    site.close();
    assertThat(child.process().isAlive()).isFalse();
    assertThat(site.folder()).doesNotExist();
    assertThatThrownBy(() -> site.start("cat", new ProcessBuilder("cat")))
        .hasMessage("the run was stopped");
  }

  @Test
  void aServerThatEndsIsNamedWithTheEndOfItsLog() {
    try (Site site = new Site("test", false)) {
      Child child =
          site.start("server", new ProcessBuilder("sh", "-c", "echo no disk >&2; exit 3"));
      assertThatThrownBy(() -> child.awaitOutput("ready"))
          .hasMessage("server ended with status 3. Its log ends:\nno disk");
    }
  }

  @Test
  void aFamilysCpuTimeIncludesChildrenThatHaveEnded() {
    assertThat(Cpu.parseStat("7 (a) b) S 1 7 7 0 -1 0 9 9 9 9 1 20 300 4000 20 0"))
        .isEqualTo(43_210_000);
  }
}
