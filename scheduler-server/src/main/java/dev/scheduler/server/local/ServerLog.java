package dev.scheduler.server.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** What one run of a server writes: its rolling log, and its JVM's own output. */
final class ServerLog {
  private static final int MAX_READ_BYTES = 1 << 20;
  private static final int MAX_CAUSE_CHARS = 300;

  /** The head of a stack trace, or of one of its causes. */
  private static final Pattern THROWN =
      Pattern.compile("^(Caused by: )?([a-z]\\w*\\.)+[\\w$]*(Exception|Error)\\b");

  private final Path log;
  private final Path output;
  private final long earlierRunsBytes;

  ServerLog(Path home) {
    log = home.resolve("logs/server.log");
    output = home.resolve("logs/jvm.log");
    earlierRunsBytes = log.toFile().length();
  }

  Path file() {
    return log;
  }

  Path jvmOutput() {
    return output;
  }

  /** The likeliest cause of a failed start, and the file that says more. */
  String explainFailure() {
    List<String> logged = lines(log, earlierRunsBytes);
    List<String> printed = lines(output, 0);
    // A harmless warning can carry a stack trace too.
    List<String> fromError = logged.stream().dropWhile(line -> !line.contains(" ERROR ")).toList();
    return deepestCause(fromError)
        .or(() -> fromError.stream().findFirst())
        .map(cause -> cite(cause, log))
        .or(() -> deepestCause(printed).map(cause -> cite(cause, output)))
        .orElseGet(
            () ->
                logged.isEmpty() && !printed.isEmpty()
                    ? cite(String.join(" ", printed), output)
                    : cite("it logged no error", log));
  }

  private static Optional<String> deepestCause(List<String> lines) {
    return lines.stream()
        .filter(THROWN.asPredicate())
        .reduce((earlier, later) -> later)
        .map(line -> line.replaceFirst("^Caused by: ", ""));
  }

  private static String cite(String cause, Path file) {
    return cause.substring(0, Math.min(cause.length(), MAX_CAUSE_CHARS)).strip() + "; see " + file;
  }

  private static List<String> lines(Path file, long fromByte) {
    try (InputStream in = Files.newInputStream(file)) {
      long size = Files.size(file);
      boolean rolledOver = size < fromByte;
      in.skipNBytes(Math.max(rolledOver ? 0 : fromByte, size - MAX_READ_BYTES));
      return new String(in.readNBytes(MAX_READ_BYTES), UTF_8).lines().toList();
    } catch (IOException neverWritten) {
      return List.of();
    }
  }
}
