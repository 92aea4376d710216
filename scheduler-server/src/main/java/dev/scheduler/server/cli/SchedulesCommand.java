package dev.scheduler.server.cli;

import dev.scheduler.core.diagnosis.Words;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;

@Command(
    name = "schedules",
    description = "Lists, saves and steers recurring schedules.",
    subcommands = {
      SchedulesCommand.Listing.class,
      SchedulesCommand.Put.class,
      SchedulesCommand.Show.class,
      SchedulesCommand.Pause.class,
      SchedulesCommand.Resume.class,
      SchedulesCommand.RunNow.class,
      SchedulesCommand.Fill.class,
      SchedulesCommand.Delete.class,
      SchedulesApplyCommand.class
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  scheduler schedules put report --type report --cron '30 2 * * *' --zone CET",
      "  scheduler schedules show report",
      "  scheduler schedules backfill report --from 2026-03-01T00:00Z --dry-run"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class SchedulesCommand implements Runnable {
  @Spec CommandSpec spec;

  @Option(names = "--json", scope = ScopeType.INHERIT, description = "Prints JSON.")
  boolean json;

  @Mixin ServiceOptions options;

  @Override
  public void run() {
    list(null, options);
  }

  /** The service that a subcommand's flags name, or else the one named before the subcommand. */
  ScheduleApi api(ServiceOptions own) {
    return new ScheduleApi(own.or(options).service());
  }

  PrintWriter out() {
    return spec.commandLine().getOut();
  }

  private void list(@Nullable String tenant, ServiceOptions own) {
    Table table = ScheduleView.table();
    AtomicLong count = new AtomicLong();
    api(own)
        .pages(
            tenant,
            page -> {
              for (JsonObject schedule : page) {
                if (json) {
                  out().print((count.get() == 0 ? "{\"schedules\":[" : ",\n") + schedule.json());
                } else {
                  ScheduleView.add(table, schedule);
                }
                count.incrementAndGet();
              }
              if (!json && count.get() > 0) {
                table.print(out());
              }
            });
    if (json) {
      out().println(count.get() == 0 ? "{\"schedules\":[]}" : "]}");
    } else if (count.get() == 0) {
      spec.commandLine().getErr().println("There are no schedules.");
    }
  }

  @Command(name = "list", description = "Lists the schedules, with each one's next time.")
  static final class Listing implements Runnable {
    @ParentCommand SchedulesCommand parent;

    @Option(names = "--tenant", paramLabel = "NAME", description = "Only this tenant's.")
    @Nullable String tenant;

    @Mixin ServiceOptions options;

    @Override
    public void run() {
      parent.list(tenant, options);
    }
  }

  /** A subcommand about one schedule. */
  abstract static class One implements Runnable {
    @ParentCommand SchedulesCommand parent;

    @Spec CommandSpec spec;

    @Parameters(paramLabel = "ID", description = "The schedule's id.")
    String id;

    @Mixin ServiceOptions options;

    abstract JsonObject call(ScheduleApi api);

    abstract void print(JsonObject schedule, PrintWriter out);

    @Override
    public void run() {
      if (id.isEmpty()) {
        throw new ParameterException(spec.commandLine(), "the id is empty");
      }
      JsonObject schedule = call(parent.api(options));
      if (parent.json) {
        parent.out().println(schedule.json());
      } else {
        print(schedule, parent.out());
      }
    }
  }

  @Command(
      name = "put",
      sortOptions = false,
      description = "Creates or replaces a schedule, and prints its next five times.")
  static final class Put extends One {
    @Mixin ScheduleFlags flags;

    @Override
    JsonObject call(ScheduleApi api) {
      if (flags.type == null || (flags.cron == null) == (flags.every == null)) {
        throw new ParameterException(
            spec.commandLine(), "give --type, and one of --cron and --every");
      }
      try {
        return api.put(flags.tenant, id, flags.toJson(), /* dryRun= */ false);
      } catch (IllegalArgumentException e) {
        throw new ParameterException(spec.commandLine(), String.valueOf(e.getMessage()), e);
      }
    }

    @Override
    void print(JsonObject schedule, PrintWriter out) {
      out.println(Terminal.escape(id) + ": " + schedule.text("effect"));
      ScheduleView.printUpcoming(schedule, out);
    }
  }

  /** A subcommand that is one call with no body. */
  abstract static class Steer extends One {
    @Option(
        names = "--tenant",
        paramLabel = "NAME",
        description = "Whose schedule. Default: default.")
    @Nullable String tenant;

    private final String method;
    private final String suffix;

    Steer(String method, String suffix) {
      this.method = method;
      this.suffix = suffix;
    }

    @Override
    JsonObject call(ScheduleApi api) {
      return api.call(method, tenant, id, suffix);
    }
  }

  @Command(name = "show", description = "Shows a schedule, its next times and its recent runs.")
  static final class Show extends Steer {
    Show() {
      super("GET", "");
    }

    @Override
    void print(JsonObject schedule, PrintWriter out) {
      ScheduleView.print(schedule, out);
    }
  }

  @Command(name = "pause", description = "Makes no more runs until it is resumed.")
  static final class Pause extends Steer {
    Pause() {
      super("POST", "/pause");
    }

    @Override
    void print(JsonObject schedule, PrintWriter out) {
      out.println(Terminal.escape(id) + ": paused");
    }
  }

  @Command(name = "resume", description = "Goes on from now. The paused times are not made up.")
  static final class Resume extends Steer {
    Resume() {
      super("POST", "/resume");
    }

    @Override
    void print(JsonObject schedule, PrintWriter out) {
      ScheduleView.printUpcoming(schedule, out);
    }
  }

  @Command(name = "run", description = "Makes one more run now, and prints its task's id.")
  static final class RunNow extends Steer {
    @Option(
        names = "--at",
        paramLabel = "TIME",
        description = "The time that the run stands for. Default: now.")
    @Nullable String at;

    RunNow() {
      super("POST", "/run");
    }

    @Override
    JsonObject call(ScheduleApi api) {
      return api.run(
          tenant, id, at == null ? Instant.now().truncatedTo(ChronoUnit.MILLIS).toString() : at);
    }

    @Override
    void print(JsonObject schedule, PrintWriter out) {
      out.println(Terminal.escape(schedule.text("run")));
    }
  }

  @Command(name = "backfill", description = "Makes the runs of past times that do not exist.")
  static final class Fill extends Steer {
    @Option(names = "--from", required = true, paramLabel = "TIME", description = "The first time.")
    String from;

    @Option(names = "--to", paramLabel = "TIME", description = "The last time. Default: now.")
    @Nullable String to;

    @Option(names = "--dry-run", description = "Only counts.")
    boolean dryRun;

    Fill() {
      super("POST", "/backfill");
    }

    @Override
    JsonObject call(ScheduleApi api) {
      return api.backfill(
          tenant,
          id,
          JsonObject.write(
              body -> {
                body.writeStringField("from", from);
                body.writeStringField("to", to == null ? Instant.now().toString() : to);
                body.writeBooleanField("dryRun", dryRun);
              }));
    }

    @Override
    void print(JsonObject done, PrintWriter out) {
      out.println(
          (dryRun ? "Would make " : "Made ") + Words.count(done.number("count"), "run") + ".");
    }
  }

  @Command(name = "delete", description = "Deletes a schedule. Tasks that it has made stay.")
  static final class Delete extends Steer {
    Delete() {
      super("DELETE", "");
    }

    @Override
    void print(JsonObject schedule, PrintWriter out) {
      out.println(Terminal.escape(id) + ": deleted");
    }
  }
}
