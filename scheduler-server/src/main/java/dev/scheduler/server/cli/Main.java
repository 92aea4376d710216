package dev.scheduler.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.scheduler.server.instance.StartException;
import dev.scheduler.server.local.LaunchException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The root of the command line. Subcommands inherit {@code --help} and {@code --version}. */
@Command(
    name = "scheduler",
    description = "Runs tasks on time, on workers of your own.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Main.Version.class,
    subcommands = {
      DevCommand.class,
      ServerCommand.class,
      InfraCommand.class,
      SubmitCommand.class,
      GetCommand.class,
      WaitCommand.class,
      WhyCommand.class,
      TraceCommand.class,
      ListCommand.class,
      CancelCommand.class,
      RetryCommand.class,
      SignalCommand.class,
      WorkerCommand.class,
      WorkersCommand.class,
      PoolsCommand.class,
      TenantsCommand.class,
      SchedulesCommand.class,
      ApplyCommand.class,
      ClusterCommand.class,
      DoctorCommand.class,
      FailuresCommand.class,
      RejectionsCommand.class,
      EventsCommand.class,
      BackupCommand.class,
      CompletionCommand.class
    })
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    // Ids and payloads are UTF-8 everywhere else, so the locale must not turn them into '?'.
    System.setOut(new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8));
    System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8));
    System.exit(commandLine().execute(arguments));
  }

  /** The whole command. Its {@code execute} returns 0 when done, 1 on failure, 2 on wrong usage. */
  public static CommandLine commandLine() {
    return new CommandLine(new Main())
        // An id or a payload may start with '@'.
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setOut(new PrintWriter(System.out, true, UTF_8))
        .setErr(new PrintWriter(System.err, true, UTF_8))
        .setParameterExceptionHandler((wrong, arguments) -> reportUsage(wrong))
        .setExecutionExceptionHandler(Main::reportFailure);
  }

  private static int reportUsage(ParameterException wrong) {
    CommandLine command = wrong.getCommandLine();
    PrintWriter err = command.getErr();
    err.println(oneLine(wrong));
    if (command.getParent() == null && !(wrong instanceof UnmatchedArgumentException)) {
      command.usage(err);
    } else {
      UnmatchedArgumentException.printSuggestions(wrong, err);
      err.println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
    }
    err.flush();
    return ExitCode.USAGE;
  }

  private static int reportFailure(Exception failure, CommandLine command, ParseResult parsed)
      throws Exception {
    if (!(failure instanceof CommandFailure
        || failure instanceof LaunchException
        || failure instanceof StartException)) {
      throw failure; // A bug: picocli prints its stack trace.
    }
    command.getErr().println(oneLine(failure));
    command.getErr().flush();
    return ExitCode.SOFTWARE;
  }

  private static String oneLine(Exception failure) {
    return "scheduler: " + String.valueOf(failure.getMessage()).replaceAll("\\p{Cc}+", " ");
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      String packaged = Main.class.getPackage().getImplementationVersion();
      return new String[] {"scheduler " + requireNonNullElse(packaged, "(not packaged)")};
    }
  }
}
