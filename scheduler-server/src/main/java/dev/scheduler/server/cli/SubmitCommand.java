package dev.scheduler.server.cli;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.record.InvalidRecordException;
import dev.scheduler.core.model.record.RecordParser;
import dev.scheduler.core.model.record.RecordReader;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "submit",
    sortOptions = false,
    customSynopsis = {
      "scheduler submit [OPTIONS] [FILE|-]",
      "       scheduler submit [OPTIONS] --type TYPE [FIELDS]"
    },
    description = {
      "Schedules tasks and prints their ids, one a line.",
      "A file is checked whole before any of it is sent. A pipe is sent as it is read."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  scheduler submit --type greet --payload '{\"name\":\"Ada\"}' --in 5m",
      "  scheduler submit --op replace --id report-7 --type report --in 1h",
      "  scheduler submit tasks.jsonl > ids.txt",
      "  echo '{\"type\":\"greet\"}' | scheduler submit -"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class SubmitCommand implements Runnable {
  private static final int RECORDS_PER_PROGRESS = 10_000;

  @Spec CommandSpec spec;

  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description = "Task records, as JSON Lines or an array, of any size. - is standard input.")
  @Nullable String file;

  @ArgGroup(exclusive = false, heading = "%nFields of one task:%n")
  @Nullable RecordFlags flags;

  @Option(names = "--json", description = "Prints {\"ids\":[...]}.")
  boolean json;

  @Mixin ServiceOptions options;

  @Override
  public void run() {
    if (flags != null && file != null) {
      throw usage("give a file or the fields of one task, not both");
    }
    if (flags == null && file == null && Terminal.isAt("/dev/stdin")) {
      throw usage("give a file, - for standard input, or --type");
    }
    IdentifiedRecord single = flags == null ? null : fromFlags(flags);
    try (Progress progress = new Progress(spec.commandLine().getErr())) {
      Submission submission =
          new Submission(options.service(), spec.commandLine().getOut(), progress, json);
      try {
        if (single != null) {
          submission.add(single);
        } else {
          addInput(submission, progress);
        }
        submission.send();
        submission.end(/* complete= */ true);
        if (submission.sent() == 0) {
          // A filter upstream may rightly match nothing, so this is no failure.
          spec.commandLine().getErr().println("The input has no records; nothing was submitted.");
        }
      } catch (IOException | InvalidRecordException | CommandFailure e) {
        submission.end(/* complete= */ false);
        String cause = (e instanceof IOException ? "cannot read " : "") + e.getMessage();
        throw new CommandFailure(cause + "; " + submission.howFar(), e);
      }
    }
  }

  private IdentifiedRecord fromFlags(RecordFlags flags) {
    try {
      byte[] record = flags.toJson();
      return IdentifiedRecord.of(RecordParser.parse(record), Bytes.wrap(record));
    } catch (InvalidRecordException | IllegalArgumentException e) {
      throw usage(String.valueOf(e.getMessage()));
    }
  }

  private void addInput(Submission submission, Progress progress)
      throws IOException, InvalidRecordException {
    ObjLongConsumer<IdentifiedRecord> add = (record, position) -> submission.add(record);
    if (file == null || file.equals("-")) {
      read(new PausingInput(System.in, submission), add);
    } else if (new File(file).isFile()) {
      long total =
          read(
              new FileInputStream(file),
              (record, position) -> {
                if (position % RECORDS_PER_PROGRESS == 0) {
                  progress.show("Checked " + Progress.number(position));
                }
              });
      submission.expect(total);
      read(new FileInputStream(file), add);
    } else {
      read(new PausingInput(new FileInputStream(file), submission), add);
    }
  }

  /** Passes on each record with its position, and gives their number. */
  private static long read(InputStream in, ObjLongConsumer<IdentifiedRecord> next)
      throws IOException, InvalidRecordException {
    long count = 0;
    try (RecordReader reader = new RecordReader(in)) {
      for (RecordReader.Entry entry; (entry = reader.next()) != null; ) {
        next.accept(identify(entry), ++count);
      }
    }
    return count;
  }

  private static IdentifiedRecord identify(RecordReader.Entry entry) throws InvalidRecordException {
    try {
      return IdentifiedRecord.of(entry.record(), entry.json());
    } catch (InvalidRecordException e) {
      throw new InvalidRecordException(
          "record " + entry.position() + " (line " + entry.line() + "): " + e.getMessage());
    }
  }

  private ParameterException usage(String message) {
    return new ParameterException(spec.commandLine(), message);
  }
}
