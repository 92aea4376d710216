package dev.scheduler.server.cli;

import static java.util.Objects.requireNonNullElse;

import dev.scheduler.client.Handler;
import dev.scheduler.client.SchedulerException;
import dev.scheduler.client.Worker;
import dev.scheduler.core.model.record.Durations;
import dev.scheduler.server.handler.ExecHandler;
import dev.scheduler.server.handler.ForwardHandler;
import dev.scheduler.server.handler.WebhookSigner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "worker",
    sortOptions = false,
    customSynopsis = "scheduler worker [OPTIONS] (--exec CMD | --forward-to URL)",
    description = {
      "Runs a pool's tasks with a shell command or a web service.",
      "On SIGTERM or Ctrl-C it takes no new tasks, finishes its own, and exits."
    },
    footer = {
      "",
      "With --exec, the payload is on standard input. The rest is in SCHEDULER_TASK_ID,",
      "_TYPE, _TENANT, _ORDERING_KEY, _ATTEMPT, _RUN_AT, _DEADLINE and _TRACEPARENT.",
      "Exit status 0 succeeds, with standard output as the result. 65 is fatal. Any",
      "other is retried. A cancelled command gets SIGTERM, and 3 s later SIGKILL.",
      "Processes that a command leaves behind are killed.",
      "In a flow, it reads the files $SCHEDULER_TASK_STEPS and $SCHEDULER_TASK_INPUTS,",
      "and writes JSON with steps, progress or a wait to $SCHEDULER_TASK_REPORT.",
      "",
      "With --forward-to, the body is a JSON object: id, tenant, type, payload,",
      "orderingKey, attempt, runAt, deadline and traceparent. 2xx succeeds, with the",
      "reply as the result. 408, 429, 5xx and no answer are retried, honouring",
      "Retry-After. 307 and 308 are followed on the same origin. Any other status is",
      "fatal. A user:password@ in the URL is sent as basic authentication.",
      "In a flow, the body also has steps and inputs, and a reply of the type",
      "application/vnd.scheduler.reports has steps, progress, a wait or the result.",
      "",
      "Examples:",
      "  scheduler worker --exec 'jq -r .name'",
      "  scheduler worker --pool pdf --slots 4 --exec './render \"$SCHEDULER_TASK_ID\"'",
      "  scheduler worker --slots 16 --forward-to http://127.0.0.1:3000/tasks"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class WorkerCommand implements Callable<Integer> {
  private static final Duration DEFAULT_MAX_RETRY_AFTER = Duration.ofHours(1);

  @Spec CommandSpec spec;

  @Option(names = "--exec", paramLabel = "CMD", description = "Runs CMD through sh -c.")
  @Nullable String command;

  @Option(names = "--forward-to", paramLabel = "URL", description = "POSTs each task to URL.")
  @Nullable String forwardTo;

  @Option(
      names = "--header",
      paramLabel = "'NAME: VALUE'",
      description = "A header for --forward-to. May be repeated.")
  List<String> headers = new ArrayList<>();

  @Option(
      names = "--max-retry-after",
      paramLabel = "DURATION",
      description = "The longest pause that --forward-to takes from Retry-After. Default: 1h.")
  @Nullable String maxRetryAfter;

  @Option(
      names = "--hold-on-429",
      description =
          "A 429 holds the task's tenant for its Retry-After, or else 10s, and uses no attempt.")
  boolean holds;

  @Option(names = "--bare", description = "Sends the payload alone as the body.")
  boolean bare;

  @Option(
      names = "--sign",
      description = "Signs as Standard Webhooks says, with the secret in SCHEDULER_WEBHOOK_SECRET.")
  boolean signs;

  @Option(names = "--pool", paramLabel = "NAME", description = "Default: default.")
  String pool = "default";

  @Option(names = "--slots", paramLabel = "N", description = "Tasks at once. Default: 1.")
  int slots = 1;

  @Option(
      names = "--type",
      paramLabel = "TYPE",
      description = "Takes only this type. May be repeated. Default: all.")
  List<String> types = new ArrayList<>();

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "Unique among live workers. Default: from the host and process id.")
  @Nullable String name;

  @Option(
      names = "--stop-when-cut-off",
      description = "Stops its tasks before the lease ends if the service is away.")
  boolean stopWhenCutOff;

  @Option(
      names = "--drain-timeout",
      paramLabel = "DURATION",
      description = "So long after SIGTERM, stops its tasks and hands them back. Default: never.")
  @Nullable String drainTimeout;

  @Option(names = "--quiet", description = "Prints no line for a success.")
  boolean quiet;

  @Mixin ServiceOptions options;

  @Override
  public Integer call() throws InterruptedException {
    Worker worker;
    try {
      Worker.Builder builder = configured();
      WorkerLog log = new WorkerLog(spec.commandLine().getErr(), quiet);
      log.install();
      worker = builder.onResult(log).start();
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), e.getMessage(), e);
    }
    Thread onSignal = new Thread(() -> drainAndExit(worker), "drain");
    Runtime.getRuntime().addShutdownHook(onSignal);
    try {
      worker.await();
      return ExitCode.OK;
    } catch (SchedulerException e) {
      throw new CommandFailure(e.getMessage() + Service.tokenAdvice(e.status()), e);
    } finally {
      forget(onSignal);
    }
  }

  /** A drain is a clean end, but the JVM would report the signal to systemd as a failure. */
  private static void drainAndExit(Worker worker) {
    worker.close();
    Runtime.getRuntime().halt(ExitCode.OK);
  }

  private static void forget(Thread hook) {
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException shuttingDown) {
      // The hook is what ended the worker, and it ends the process too.
    }
  }

  private Worker.Builder configured() {
    Handler handler = handler();
    Worker.Builder builder =
        Worker.builder(options.urls())
            .token(options.token())
            .pool(pool)
            .slots(slots)
            .stopWhenCutOff(stopWhenCutOff)
            .drainOnShutdown(false);
    if (types.isEmpty()) {
      builder.handleAny(handler);
    }
    types.stream().distinct().forEach(type -> builder.handle(type, handler));
    if (name != null) {
      builder.name(name);
    }
    if (drainTimeout != null) {
      builder.drainTimeout(Duration.ofMillis(Durations.parseMs(drainTimeout)));
    }
    return builder;
  }

  private Handler handler() {
    if (command != null && forwardTo == null) {
      // An unset shell variable would otherwise mark every task as done.
      if (command.isBlank()) {
        throw new IllegalArgumentException("--exec is empty");
      }
      if (!headers.isEmpty() || maxRetryAfter != null || holds || bare || signs) {
        throw new IllegalArgumentException(
            "--header, --max-retry-after, --hold-on-429, --bare and --sign go with --forward-to");
      }
      return new ExecHandler(command);
    }
    if (forwardTo != null && command == null) {
      Duration longestPause =
          maxRetryAfter == null
              ? DEFAULT_MAX_RETRY_AFTER
              : Duration.ofMillis(Durations.parseMs(maxRetryAfter));
      return new ForwardHandler(
          forwardTo,
          headers(),
          longestPause,
          new ForwardHandler.Webhook(holds, bare, signs ? signer() : null));
    }
    throw new IllegalArgumentException("give either --exec or --forward-to");
  }

  private static WebhookSigner signer() {
    String secret = requireNonNullElse(System.getenv("SCHEDULER_WEBHOOK_SECRET"), "");
    if (secret.isBlank()) {
      throw new IllegalArgumentException("--sign needs the variable SCHEDULER_WEBHOOK_SECRET");
    }
    return new WebhookSigner(secret);
  }

  private Map<String, String> headers() {
    Map<String, String> byName = new LinkedHashMap<>();
    for (String header : headers) {
      int colon = header.indexOf(':');
      if (colon < 0) {
        throw new IllegalArgumentException("--header takes the form 'NAME: VALUE'");
      }
      byName.put(header.substring(0, colon).strip(), header.substring(colon + 1).strip());
    }
    return byName;
  }
}
