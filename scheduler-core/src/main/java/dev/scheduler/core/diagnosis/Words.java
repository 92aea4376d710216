package dev.scheduler.core.diagnosis;

import dev.scheduler.core.model.record.Durations;
import dev.scheduler.core.model.task.TaskKey;
import java.util.Collection;
import java.util.Locale;
import java.util.NavigableSet;
import java.util.StringJoiner;
import java.util.TreeSet;

/** Figures and names as a sentence has them. */
public final class Words {
  private Words() {}

  /** A duration to the precision that a person cares about. */
  public static String time(long ms) {
    long unit = ms < 1_000 ? 1 : ms < 10_000 ? 100 : ms < 3_600_000 ? 1_000 : 60_000;
    return ms < 1_000 || unit != 100
        ? Durations.format(ms / unit * unit)
        : String.format(Locale.ROOT, "%.1fs", ms / 1e3);
  }

  public static String count(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }

  static String percent(long part, long whole) {
    return 100 * part / Math.max(1, whole) + "%";
  }

  /** Safe to paste into a shell. */
  public static String shell(String text) {
    return text.matches("[\\w.:@=/][\\w.:@=/-]*") ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  /** A command about one task. */
  static String command(String verb, TaskKey key) {
    return "scheduler "
        + verb
        + (key.tenant().equals("default") ? "" : " --tenant " + key.tenant())
        + (key.ordered() ? " --ordering-key=" + shell(key.orderingKey()) : "")
        + (key.id().startsWith("-") ? " -- " : " ")
        + shell(key.id());
  }

  /** Such as {@code 0-3, 7}. */
  public static String ranges(Collection<Integer> numbers) {
    NavigableSet<Integer> left = new TreeSet<>(numbers);
    StringJoiner text = new StringJoiner(", ");
    while (!left.isEmpty()) {
      int first = left.first();
      int last = first - 1;
      while (left.remove(last + 1)) {
        last++;
      }
      text.add(first == last ? String.valueOf(first) : first + "-" + last);
    }
    return text.toString();
  }
}
