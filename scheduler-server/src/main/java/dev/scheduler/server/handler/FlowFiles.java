package dev.scheduler.server.handler;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import dev.scheduler.client.Attempt;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The files by which a command takes part in a flow: its steps, its inputs, and a named pipe for
 * its reports. A pipe takes {@code >} as well as {@code >>}, and is read while the command runs.
 */
final class FlowFiles implements AutoCloseable {
  /** No JSON text has this byte. The worker writes it to end its own reading of the pipe. */
  private static final int END = 0;

  private final Path folder;
  private final RandomAccessFile pipe;
  private volatile boolean over;

  FlowFiles(Attempt attempt) throws IOException, InterruptedException {
    folder = Files.createTempDirectory("scheduler-task-");
    try {
      try (JsonGenerator steps =
              FlowInput.JSON.createGenerator(Files.newBufferedWriter(folder.resolve("steps")));
          JsonGenerator inputs =
              FlowInput.JSON.createGenerator(Files.newBufferedWriter(folder.resolve("inputs")))) {
        FlowInput.writeSteps(attempt, steps);
        steps.writeRaw('\n');
        FlowInput.writeInputs(attempt, inputs.setRootValueSeparator(new SerializedString("\n")));
        inputs.writeRaw(inputs.getOutputContext().getEntryCount() > 0 ? "\n" : "");
      }
      Path reports = folder.resolve("report");
      Pipes.make(reports);
      // Open at both ends, it neither blocks now nor ends when a writer closes it.
      pipe = new RandomAccessFile(reports.toFile(), "rw");
    } catch (IOException | InterruptedException | RuntimeException e) {
      delete(folder);
      throw e;
    }
  }

  Map<String, String> variables() {
    return Map.of(
        "SCHEDULER_TASK_STEPS", folder.resolve("steps").toString(),
        "SCHEDULER_TASK_INPUTS", folder.resolve("inputs").toString(),
        "SCHEDULER_TASK_REPORT", folder.resolve("report").toString());
  }

  /** What the command reports, up to {@link #commandEnded}. */
  InputStream reports() {
    return new InputStream() {
      private boolean ended;

      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
      }

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        int count = ended ? -1 : pipe.read(bytes, offset, length);
        ended = count < 0 || (count > 0 && bytes[offset + count - 1] == END && over);
        return !ended || count < 0 ? count : count == 1 ? -1 : count - 1;
      }
    };
  }

  /** The command and all that it started have ended. */
  void commandEnded() throws IOException {
    over = true;
    pipe.write(END);
  }

  @Override
  public void close() throws IOException {
    pipe.close();
    delete(folder);
  }

  /** What cannot be deleted, such as a folder that the command has made, must not fail its task. */
  static void delete(Path folder) {
    Stream.of(requireNonNullElse(folder.toFile().listFiles(), new File[0])).forEach(File::delete);
    var unused = folder.toFile().delete();
  }
}
