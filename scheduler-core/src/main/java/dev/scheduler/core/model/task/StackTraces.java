package dev.scheduler.core.model.task;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Picks the lines of a stack trace that say what went wrong. They are seldom its first ones: Python
 * ends with the exception, Java ends with the root cause, and Node begins with the source line.
 */
final class StackTraces {
  private static final int LINE_CHARS = 600;

  private static final Pattern PYTHON_FRAME = Pattern.compile(" +File \".*\", line \\d");

  /** What Python draws to the left of the tracebacks in an exception group, and between them. */
  private static final Pattern PYTHON_MARGIN = Pattern.compile("^ +(?:\\| ?|\\+[-+].*)");

  /** A frame of Java, Node or .NET. */
  private static final Pattern FRAME = Pattern.compile("\\s+at \\S");

  private static final Pattern CAUSE = Pattern.compile("Caused by: |\\s+\\[cause]: ");
  private static final Pattern THREAD = Pattern.compile("^Exception in thread \"[^\"]*\" ");
  private static final Pattern EXCEPTION = Pattern.compile("[\\w.$]*(?:Error|Exception)\\b");

  private StackTraces() {}

  /** One or two lines, in their order, or none if the text holds no stack trace. */
  static List<String> tellingLines(String text) {
    if (text.indexOf('\n') < 0) {
      return List.of();
    }
    List<String> lines =
        text.lines()
            // A worker that keeps only the end of an output marks the line that it has cut.
            .skip(text.startsWith("...") ? 1 : 0)
            .map(line -> line.substring(0, Math.min(line.length(), LINE_CHARS)))
            .toList();
    List<String> python = ofPython(lines);
    return python.isEmpty() ? exceptionAndRootCause(lines) : python;
  }

  /** The exception after the last frame, and the last line too if its message has several. */
  private static List<String> ofPython(List<String> lines) {
    boolean framed = false;
    String first = "";
    String last = "";
    for (String drawn : lines) {
      String line = PYTHON_MARGIN.matcher(drawn).replaceFirst("");
      if (PYTHON_FRAME.matcher(line).lookingAt()) {
        framed = true;
        first = "";
        last = "";
      } else if (framed && first.isEmpty()) {
        first = startsAtMargin(line) ? line : "";
      } else if (framed && !line.isBlank()) {
        last = line;
      }
    }
    return present(first, last);
  }

  /** Of several traces in one output, the last counts, since it is the one that ended the run. */
  private static List<String> exceptionAndRootCause(List<String> lines) {
    String exception = "";
    String rootCause = "";
    // The line that heads a trace if a frame or a cause comes next.
    String heading = "";
    boolean inCause = false;
    for (String line : lines) {
      Matcher cause = CAUSE.matcher(line);
      boolean isCause = cause.lookingAt();
      if (isCause || FRAME.matcher(line).lookingAt()) {
        if (!heading.isEmpty()) {
          exception = heading;
          rootCause = "";
        }
        rootCause = isCause ? "Caused by: " + line.substring(cause.end()) : rootCause;
        heading = "";
        inCause = isCause;
      } else if (!inCause && startsAtMargin(line)) {
        String bare = THREAD.matcher(line).replaceFirst("");
        // The further lines of an exception's message do not replace its first.
        if (EXCEPTION.matcher(bare).lookingAt() || !EXCEPTION.matcher(heading).lookingAt()) {
          heading = bare;
        }
      }
    }
    return present(exception, rootCause);
  }

  private static boolean startsAtMargin(String line) {
    return !line.isEmpty() && !Character.isWhitespace(line.charAt(0));
  }

  private static List<String> present(String first, String second) {
    return Stream.of(first, second).filter(line -> !line.isEmpty()).toList();
  }
}
