package dev.scheduler.server.cli;

import java.io.PrintWriter;
import java.util.Locale;

/** One line that rewrites itself on standard error, if that is a terminal. */
final class Progress implements AutoCloseable {
  private static final String ERASE_LINE = "\r\033[K";

  private final PrintWriter err;
  private final boolean terminal = Terminal.isAt("/dev/stderr");
  private boolean shown;

  Progress(PrintWriter err) {
    this.err = err;
  }

  static String number(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  static String count(long count, String noun) {
    return number(count) + " " + noun + (count == 1 ? "" : "s");
  }

  void show(String text) {
    if (terminal) {
      err.append(ERASE_LINE).append(text).flush();
      shown = true;
    }
  }

  void clear() {
    if (shown) {
      err.append(ERASE_LINE).flush();
      shown = false;
    }
  }

  @Override
  public void close() {
    clear();
  }
}
