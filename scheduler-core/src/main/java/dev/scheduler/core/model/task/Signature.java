package dev.scheduler.core.model.task;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * What failures of one kind have in common: the start of the error, without its ids and numbers.
 */
public final class Signature {
  private static final int READ_CHARS = 600;
  private static final int KEPT_CHARS = 160;
  private static final Pattern SPACE = Pattern.compile("[\\s\\p{Cc}]+");
  private static final Pattern WORD = Pattern.compile("[\\w-]+");
  private static final Pattern MASKS = Pattern.compile("#(?:[.,:/+]#)++");
  private static final List<Map.Entry<String, Pattern>> LABELS =
      List.of(
          Map.entry(
              "out of memory",
              Pattern.compile("(?i)out ?of ?memory|\\boom|memoryerror|allocate memory|heap space")),
          Map.entry("timeout", Pattern.compile("(?i)time[ -]?out|timed[ -]?out|deadline")),
          Map.entry(
              "connection",
              Pattern.compile(
                  "(?i)connect|econn|broken pipe|unreachable|unknown ?host|socket|no route")));

  private Signature() {}

  /** That of a task's last error. */
  public static String of(Task task) {
    String error = requireNonNullElse(task.error(), "");
    String id = task.key().id();
    String text =
        SPACE
            .matcher(error.substring(0, Math.min(error.length(), READ_CHARS)))
            .replaceAll(" ")
            .strip();
    // A short id may be a common word.
    text = id.length() > 5 ? text.replace(id, "#") : text;
    text =
        WORD.matcher(text)
            .replaceAll(
                word -> word.group().chars().anyMatch(Character::isDigit) ? "#" : word.group());
    text = MASKS.matcher(text).replaceAll("#");
    return text.isEmpty()
        ? "(no error text)"
        : text.codePoints()
            .limit(KEPT_CHARS)
            .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
            .toString();
  }

  /** A task that has not failed has no signature, not even that of a failure with no text. */
  public static boolean matches(String signature, Task task) {
    boolean failed =
        task.history().stream()
            .filter(entry -> entry.ending() != null)
            .reduce((earlier, later) -> later)
            .map(last -> last.event().failure())
            .orElse(false);
    return failed && signature.equals(of(task));
  }

  /** The kind of failure, or empty if it is none of the common ones. */
  public static String label(Event event, String signature) {
    return event == Event.LOST
        ? "worker lost"
        : LABELS.stream()
            .filter(label -> label.getValue().matcher(signature).find())
            .map(Map.Entry::getKey)
            .findFirst()
            .orElse("");
  }
}
