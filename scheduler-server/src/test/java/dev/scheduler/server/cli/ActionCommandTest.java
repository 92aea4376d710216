package dev.scheduler.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.server.cli.ScriptedService.Call;
import dev.scheduler.server.cli.ScriptedService.Run;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ActionCommandTest {
  private final ScriptedService service = new ScriptedService();

  @AfterEach
  void stop() {
    service.close();
  }

  @Test
  void oneTaskIsCancelledRetriedOrOnlyLookedAt() {
    service.answer(202, "{\"state\":\"running\"}");
    service.answer(200, "{\"state\":\"ready\"}");
    service.answer(200, "{\"state\":\"scheduled\"}");

    assertThat(service.run("cancel", "a", "--tenant", "t").out()).contains("told to stop");
    assertThat(service.run("retry", "a").out()).contains("now ready");
    assertThat(service.run("cancel", "a", "--dry-run").out()).contains("changed nothing");
    assertThat(service.calls)
        .extracting(Call::route)
        .containsExactly(
            "DELETE /v1/tasks/a?tenant=t", "POST /v1/tasks/a/retry", "GET /v1/tasks/a");
  }

  @Test
  void aBulkActionFollowsTheCursorAndAddsUp() {
    service.answer(200, "{\"count\":10000,\"cursor\":\"c\"}");
    service.answer(200, "{\"count\":2,\"cursor\":null}");
    Run run = service.run("retry", "--state", "dead", "--late-by", "5 minutes", "--dry-run");

    assertThat(run).isEqualTo(new Run(0, "10,002 tasks would be retried\n", ""));
    assertThat(service.calls.get(1).body())
        .isEqualTo(
            """
            {"action":"retry","filter":{"state":"dead","lateBy":"5m"},"dryRun":true,"cursor":"c"}""");
  }

  @Test
  void aBulkActionThatFailsSaysHowFarItGot() {
    service.answer(200, "{\"count\":3,\"cursor\":\"c\"}");
    service.answer(400, "{\"detail\":\"bad cursor\"}");
    Run run = service.run("cancel", "--pool", "p");

    assertThat(run.status()).isEqualTo(1);
    assertThat(run.err()).contains("bad cursor", "3 tasks cancelled");
  }

  @Test
  void aMissingOrEmptyArgumentNeverActsOnEverything() {
    List<Run> runs =
        List.of(
            service.run("cancel"),
            service.run("cancel", ""),
            service.run("cancel", "--state", "ready", "--pool", ""),
            service.run("cancel", "a", "--state", "ready"),
            service.run("retry", "--from", "yesterday"));

    assertThat(runs).extracting(Run::status).containsOnly(2);
    assertThat(service.calls).isEmpty();
  }
}
