package dev.scheduler.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.TestService;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SchedulesApplyIT {
  private final String tenant = TestService.unique("tenant");
  private final StringWriter printed = new StringWriter();

  @TempDir Path folder;

  @Test
  void theSchedulesComeToMatchTheFileInItsTenantsOnly() throws IOException {
    TestService.shared()
        .http()
        .put("/v1/schedules/" + tenant, "{'cron':'@yearly','task':{'type':'t'}}")
        .expect(200);
    assertThat(
            apply(
                "["
                    + schedule("a", "@yearly")
                    + ","
                    + schedule("b", "@yearly")
                    + ","
                    + schedule("c", "@yearly")
                    + "]"))
        .isZero();
    String changed =
        "\uFEFF"
            + schedule("a", "@yearly")
            + "\r\n\r\n"
            + schedule("b", "0 0 2 1 *")
            + schedule("d", "@yearly");
    assertThat(apply(changed, "--dry-run")).isZero();
    assertThat(printed.toString())
        .containsSubsequence(
            "WOULD BE", "a ", "unchanged", "b ", "updated", "d ", "created", "c ", "deleted");
    assertThat(ids()).containsExactly("a", "b", "c");
    assertThat(apply(changed)).isZero();
    assertThat(ids()).containsExactly("a", "b", "d");
    TestService.shared().http().get("/v1/schedules/" + tenant).expect(200);
  }

  @Test
  void aWrongFileChangesNothing() throws IOException {
    assertThat(apply("{'schedules':[" + schedule("a", "@yearly") + "]}")).isZero();
    assertThat(apply(schedule("b", "@yearly") + "\n" + schedule("c", "61 * * * *"))).isEqualTo(1);
    assertThat(apply(schedule("b", "@yearly") + schedule("b", "@yearly"))).isEqualTo(1);
    assertThat(apply("[" + schedule("b", "@yearly"))).isEqualTo(1);
    assertThat(apply("\n")).isEqualTo(1);
    assertThat(apply("{'tenant':'other','schedules':[]}")).isEqualTo(1);
    assertThat(apply(TestService.shared().http().get("/v1/schedules?tenant=" + tenant).body()))
        .isEqualTo(1);
    assertThat(printed.toString())
        .containsSubsequence(
            "line 2",
            "minute field",
            "line 1 too",
            "not valid JSON",
            "is empty",
            "beside schedules",
            "lacks the task's payload");
    assertThat(ids()).containsExactly("a");
  }

  private static String schedule(String id, String cron) {
    return "{'id':'%s','cron':'%s','task':{'type':'t'}}".formatted(id, cron);
  }

  private int apply(String text, String... flags) throws IOException {
    Path file = Files.writeString(folder.resolve("schedules.json"), Http.json(text));
    PrintWriter out = new PrintWriter(printed, true);
    return Main.commandLine()
        .setOut(out)
        .setErr(out)
        .execute(
            Stream.concat(
                    Stream.of(
                        "schedules",
                        "apply",
                        file.toString(),
                        "--tenant",
                        tenant,
                        "--url",
                        TestService.shared().url()),
                    Stream.of(flags))
                .toArray(String[]::new));
  }

  private List<String> ids() {
    return Http.each(
        TestService.shared()
            .http()
            .get("/v1/schedules?tenant=" + tenant)
            .expect(200)
            .path("schedules"),
        "id");
  }
}
