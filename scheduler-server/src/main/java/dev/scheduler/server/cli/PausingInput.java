package dev.scheduler.server.cli;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.locks.LockSupport;

/** A pipe that has the gathered records sent when its writer pauses, as {@code tail -f} does. */
final class PausingInput extends FilterInputStream {
  private static final long HOLD_MILLIS = 200;
  private static final long LOOK_AGAIN_NANOS = 1_000_000;

  private final Submission submission;

  PausingInput(InputStream in, Submission submission) {
    super(in);
    this.submission = submission;
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    // Java cannot read a pipe with a timeout.
    while (submission.holdsRecords() && in.available() == 0) {
      if (submission.heldMillis() >= HOLD_MILLIS) {
        submission.send();
      } else {
        LockSupport.parkNanos(LOOK_AGAIN_NANOS);
      }
    }
    return in.read(buffer, offset, length);
  }
}
