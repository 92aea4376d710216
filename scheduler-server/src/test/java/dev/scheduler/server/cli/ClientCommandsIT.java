package dev.scheduler.server.cli;

import static dev.scheduler.server.rig.TestService.eventually;
import static dev.scheduler.server.rig.TestService.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.server.rig.Http;
import dev.scheduler.server.rig.TestService;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each client command once, against the real service. */
class ClientCommandsIT {
  private final TestService service = TestService.shared();
  private final String pool = unique("pool");

  @TempDir Path folder;

  @Test
  void aTaskIsSubmittedCancelledRetriedRunAndListed() throws Exception {
    String id = unique("reports/Zoë +1");
    Path file =
        Files.writeString(
            folder.resolve("tasks.jsonl"),
            Http.json("{'type':'t','pool':'%s','delay':'1h'}\r\n".formatted(pool)).repeat(2));

    assertThat(run("submit", "--type=t", "--id", id, "--pool", pool, "--in=1h", "--payload=[1.50]"))
        .isEqualTo(id + "\n");
    assertThat(run("submit", file.toString())).hasLineCount(2);
    assertThat(run("get", id)).contains("scheduled", "[1.50]");
    assertThat(run("cancel", "--pool", pool, "--dry-run")).contains("3 tasks would be cancelled");
    assertThat(run("cancel", "--pool", pool)).contains("3 tasks cancelled");
    assertThat(run("retry", id)).contains("now ready");

    Process worker =
        new ProcessBuilder(
                System.getProperty("scheduler.command"),
                "worker",
                "--url=" + service.url(),
                "--pool=" + pool,
                "--exec=cat")
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("worker.log").toFile())
            .start();
    try {
      eventually().until(() -> run("list", "--pool", pool, "--state=succeeded").contains(id));
    } finally {
      worker.destroy();
    }

    assertThat(worker.waitFor()).isZero();
    assertThat(run("get", id, "--json")).contains("\"result\":[1.50]");
    assertThat(run("list", "--pool", pool)).hasLineCount(4);
  }

  @Test
  void aTenantThatWasResumedFollowsTheDefaultsAgain() {
    String tenant = unique("tenant");
    assertThat(run("tenants", "pause", tenant)).contains("paused");
    assertThat(run("tenants", "block", tenant)).contains("blocked, paused");
    assertThat(run("tenants", "resume", tenant)).doesNotContain("paused");
    assertThat(run("tenants", "unblock", tenant)).contains("active");

    // Only a tenant with open tasks or settings of its own is listed.
    assertThat(run("tenants", "--json")).doesNotContain(tenant);
  }

  private String run(String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        Main.commandLine()
            .setOut(new PrintWriter(out, true))
            .setErr(new PrintWriter(err, true))
            .execute(
                Stream.concat(Stream.of(arguments), Stream.of("--url", service.url()))
                    .toArray(String[]::new));
    assertThat(status).as("the status after %s", err).isZero();
    return out.toString();
  }
}
