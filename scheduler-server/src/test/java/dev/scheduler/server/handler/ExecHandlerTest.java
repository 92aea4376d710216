package dev.scheduler.server.handler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.scheduler.client.Outcome;
import dev.scheduler.client.Result;
import dev.scheduler.client.Task;
import dev.scheduler.client.TestAttempt;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class ExecHandlerTest {
  @TempDir Path folder;

  private Result run(String command, Task.Builder task) {
    return TestAttempt.of(task.build()).run(new ExecHandler("cd '" + folder + "'; " + command));
  }

  private Result run(String command) {
    return run(command, Task.builder("t"));
  }

  /** A zombie that nobody has reaped yet counts as alive, but has no command any more. */
  private static void awaitEnd(String pid) {
    await()
        .until(
            () ->
                ProcessHandle.of(Long.parseLong(pid))
                    .flatMap(process -> process.info().command())
                    .isEmpty());
  }

  @Test
  void aTasksTextIsNeverReadAsCode() {
    String text = "$(touch ran) `touch ran`; touch ran '";
    Result result =
        run(
            "echo $SCHEDULER_TASK_ID/$SCHEDULER_TASK_ATTEMPT/$SCHEDULER_TASK_ORDERING_KEY > vars; cat",
            Task.builder("t").id(text).payload("é" + text));

    assertThat(result.json()).contains("\"é" + text + "\"");
    assertThat(folder.resolve("vars")).hasContent(text + "/1/");
    assertThat(folder.resolve("ran")).doesNotExist();
  }

  @Test
  void theExitStatusDecidesTheOutcome() {
    assertThat(run("true").json()).isEmpty();
    assertThat(run("echo plain words").json()).contains("\"plain words\"");
    assertThat(run("exit 65").outcome()).isEqualTo(Outcome.FATAL);
    Result failed = run("echo noise; echo disk full >&2; exit 3");
    assertThat(failed.outcome()).isEqualTo(Outcome.FAILED);
    assertThat(failed.error()).contains("exit status 3: disk full");
  }

  @Test
  void aCommandMayIgnoreItsInputAndPrintAnyAmount() {
    Task.Builder large = Task.builder("t").payload("x".repeat(900_000));
    String flood = "yes | head -c 50000000";

    assertThat(run(flood, large).json().orElseThrow())
        .hasSizeBetween(65_000, 64 * 1024)
        .startsWith("\"y\\ny\\n")
        .endsWith("… [cut: truncated from 50000000 bytes]\"");
    assertThat(run(flood + " >&2; echo last >&2; exit 1", large).error().orElseThrow())
        .hasSizeLessThan(8 * 1024)
        .endsWith("last");
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "needs setsid")
  void childrenThatOutliveTheCommandAreEnded() {
    Result result = run("sleep 600 & echo $!");

    assertThat(result.outcome()).isEqualTo(Outcome.SUCCEEDED);
    awaitEnd(result.json().orElseThrow());
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "needs setsid")
  void childrenThatDetachThemselvesAreEnded() {
    String detached = "mkfifo f; setsid sh -c 'echo $$ > f; exec sleep 600' & cat f; rm f";
    for (int i = 0; i < 20; i++) {
      awaitEnd(run(detached).json().orElseThrow());
      awaitEnd(run("setsid sleep 600 & echo $!").json().orElseThrow());
    }
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "needs setsid")
  void oneCommandsEndSparesTheChildrenOfAnother() throws Exception {
    FutureTask<Result> other =
        new FutureTask<>(() -> run("mkfifo gate; setsid sh -c 'touch began; cat gate' & wait $!"));
    new Thread(other).start();
    await().until(() -> Files.exists(folder.resolve("began")));
    run("true");
    run("echo alive > gate");

    assertThat(other.get().json()).contains("\"alive\"");
  }

  @Test
  void aCancelEndsEndlessOutputAndChildrenThatIgnoreSigterm() throws Exception {
    FutureTask<Result> attempt =
        new FutureTask<>(
            () -> run("trap '' TERM; sleep 600 & echo $$ $! > new; mv new pids; yes; true"));
    Thread thread = new Thread(attempt);
    thread.start();
    await().until(() -> Files.exists(folder.resolve("pids")));
    thread.interrupt();

    assertThat(attempt.get().outcome()).isEqualTo(Outcome.FAILED);
    awaitEndOfAll(folder.resolve("pids"));
  }

  private static void awaitEndOfAll(Path pids) throws IOException {
    for (String pid : Files.readString(pids).strip().split(" ", -1)) {
      awaitEnd(pid);
    }
  }

  @Test
  void aCommandReportsStepsAndAWaitAndThenFindsThemAndItsInputs() {
    String script =
        """
      if [ "$SCHEDULER_TASK_TYPE" = part ]; then cat
      elif grep -q parts "$SCHEDULER_TASK_STEPS"; then grep -c '"result":1.50' "$SCHEDULER_TASK_INPUTS"
      else
        echo '{"steps":{"n":1E400},"progress":1}' > "$SCHEDULER_TASK_REPORT"
        echo '{"wait":{"step":"parts",' >> "$SCHEDULER_TASK_REPORT"
        echo '"children":[{"type":"part","payload":1.50},{"type":"part","payload":1.50}]}}' >> "$SCHEDULER_TASK_REPORT"
      fi
      """;
    TestAttempt attempt = TestAttempt.of(Task.builder("t").build());

    assertThat(attempt.runToEnd(new ExecHandler(script)).json()).contains("2");
    assertThat(attempt.steps()).containsEntry("n", "1E400");
    assertThat(attempt.progress()).contains("1");
  }

  @Test
  void aReportThatMakesNoSenseIsFatalAndAFailureBeginsNoWait() {
    Result misspelt =
        run(
            "echo '{\"progres\":1}' > $SCHEDULER_TASK_REPORT; yes | head -c 1000000 > $SCHEDULER_TASK_REPORT");

    assertThat(misspelt.outcome()).isEqualTo(Outcome.FATAL);
    assertThat(misspelt.error().orElseThrow()).contains("progress");
    assertThat(
            run("echo '{\"wait\":{\"step\":\"s\",\"for\":\"1s\"}}' > $SCHEDULER_TASK_REPORT; exit 1")
                .outcome())
        .isEqualTo(Outcome.FAILED);
  }
}
