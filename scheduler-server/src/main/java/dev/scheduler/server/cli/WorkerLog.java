package dev.scheduler.server.cli;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.core.AppenderBase;
import dev.scheduler.client.Attempt;
import dev.scheduler.client.Outcome;
import dev.scheduler.client.Result;
import dev.scheduler.client.ResultListener;
import dev.scheduler.core.model.record.Times;
import java.io.PrintWriter;
import java.util.Locale;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What {@code scheduler worker} tells its user: a line for each result and each SDK event. */
final class WorkerLog extends AppenderBase<ILoggingEvent> implements ResultListener {
  private static final int DETAIL_CHARACTERS = 200;

  private final PrintWriter err;
  private final boolean quiet;

  WorkerLog(PrintWriter err, boolean quiet) {
    this.err = err;
    this.quiet = quiet;
  }

  /** Takes the place of the server's logging set-up, which is not meant for a terminal. */
  void install() {
    LoggerContext logging = (LoggerContext) LoggerFactory.getILoggerFactory();
    logging.reset();
    setContext(logging);
    start();
    logging.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(Level.INFO);
    logging.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(this);
  }

  @Override
  protected void append(ILoggingEvent event) {
    IThrowableProxy cause = event.getThrowableProxy();
    print(event.getFormattedMessage() + (cause == null ? "" : ": " + cause.getMessage()));
  }

  @Override
  public void answered(Attempt attempt, Result result, boolean accepted) {
    if (quiet
        && accepted
        && (result.outcome() == Outcome.SUCCEEDED || result.outcome() == Outcome.SUSPENDED)) {
      return;
    }
    String detail = result.error().or(result::json).orElse("");
    print(
        result.outcome().name().toLowerCase(Locale.ROOT)
            + (accepted ? " " : " (too late to count) ")
            + attempt
            + (detail.isEmpty() ? "" : ": " + Terminal.brief(detail, DETAIL_CHARACTERS)));
  }

  private void print(String line) {
    err.println(Times.format(System.currentTimeMillis()) + " " + Terminal.escape(line));
  }
}
