package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Request;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Cancels or retries one task, or all that match a filter. The command's name is the action. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
abstract class ActionCommand implements Runnable {
  /** One call acts on up to 10,000 tasks. */
  private static final Duration BULK_TIMEOUT = Duration.ofSeconds(60);

  @Spec CommandSpec spec;

  @Parameters(
      arity = "0..1",
      paramLabel = "ID",
      description = "One task, in the tenant 'default' unless --tenant names another, or *.")
  @Nullable String id;

  @Mixin TaskFilter filter;

  @Option(names = "--dry-run", description = "Counts the tasks, and changes nothing.")
  boolean dryRun;

  @Option(names = "--json", description = "Prints the task, or {\"count\":N,\"dryRun\":...}.")
  boolean json;

  @Mixin ServiceOptions options;

  /** The call that acts on one task. */
  abstract Request request(TaskRoute route);

  /** What became of one task, to follow its id. */
  abstract String outcome(JsonObject task);

  /** The action in the past tense. */
  abstract String done();

  /** The tasks that match a filter, but no more than {@code most} of them. */
  record Selection(Map<String, String> filter, long most) {
    private static final long ALL = Long.MAX_VALUE;

    static Selection all(Map<String, String> filter) {
      return new Selection(filter, ALL);
    }
  }

  /**
   * What to act on, in order, after any check that the action needs before it touches many tasks.
   */
  List<Selection> approved(Map<String, String> parameters) {
    return List.of(Selection.all(parameters));
  }

  /** How many tasks the action would apply to. */
  final long count(Map<String, String> parameters) {
    return callBulk(List.of(Selection.all(parameters)), /* onlyCount= */ true);
  }

  @Override
  public final void run() {
    spec.commandLine().getOut().println(id == null ? actOnMatches() : actOnOne(id));
  }

  private String actOnOne(String id) {
    if (filter.goesBeyondIdentity()) {
      throw new ParameterException(spec.commandLine(), "give an id or a filter, not both");
    }
    TaskRoute route = new TaskRoute(spec, id, filter.tenant, filter.orderingKey);
    JsonObject task = options.service().call(dryRun ? route.request("GET", "") : request(route));
    if (json) {
      return task.json();
    }
    String unchanged = "is " + task.text("state") + "; this dry run changed nothing";
    return Terminal.escape(id + " " + (dryRun ? unchanged : outcome(task)));
  }

  private String actOnMatches() {
    Map<String, String> parameters = filter.parameters();
    if (parameters.isEmpty()) {
      throw new ParameterException(spec.commandLine(), "give an id, or a filter such as --state");
    }
    long count = callBulk(approved(parameters), dryRun);
    return json ? "{\"count\":" + count + ",\"dryRun\":" + dryRun + "}" : summary(count, dryRun);
  }

  /** Follows each selection's cursor to its end or its limit, and gives the number of tasks. */
  private long callBulk(List<Selection> selections, boolean onlyCount) {
    Service service = options.service();
    long count = 0;
    try (Progress progress = new Progress(spec.commandLine().getErr())) {
      for (Selection selection : selections) {
        String cursor = "";
        long done = 0;
        do {
          progress.show(summary(count, onlyCount) + " so far");
          JsonObject reply =
              service.call(bulk(selection, done, onlyCount, cursor), Service.LONG_PATIENCE);
          count += reply.number("count");
          done += reply.number("count");
          cursor = reply.text("cursor");
        } while (!cursor.isEmpty() && done < selection.most());
      }
    } catch (CommandFailure e) {
      if (onlyCount || count == 0) {
        throw e;
      }
      throw new CommandFailure(
          e.getMessage() + "; " + summary(count, onlyCount) + " before that", e);
    }
    return count;
  }

  private String summary(long count, boolean onlyCount) {
    return Progress.count(count, "task") + (onlyCount ? " would be " : " ") + done();
  }

  private Request bulk(Selection selection, long done, boolean onlyCount, String cursor) {
    byte[] body =
        JsonObject.write(
            out -> {
              out.writeStringField("action", spec.name());
              out.writeObjectFieldStart("filter");
              for (Map.Entry<String, String> parameter : selection.filter().entrySet()) {
                out.writeStringField(parameter.getKey(), parameter.getValue());
              }
              out.writeEndObject();
              out.writeBooleanField("dryRun", onlyCount);
              if (selection.most() != Selection.ALL) {
                out.writeNumberField("limit", selection.most() - done);
              }
              if (!cursor.isEmpty()) {
                out.writeStringField("cursor", cursor);
              }
            });
    return Request.post("/v1/bulk", body, BULK_TIMEOUT);
  }
}
