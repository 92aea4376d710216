package dev.scheduler.server.cli;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.scheduler.client.transport.RecordBatch;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;

/** Sends records in order, a request at a time, and prints each id once the service has it. */
final class Submission {
  private final Service service;
  private final PrintWriter out;
  private final Progress progress;
  private final boolean json;
  private final RecordBatch batch = new RecordBatch();
  private final List<String> ids = new ArrayList<>();
  private String ofTotal = "";
  private long sent;
  private int inDoubt;
  private long batchBeganNanos;

  Submission(Service service, PrintWriter out, Progress progress, boolean json) {
    this.service = service;
    this.out = out;
    this.progress = progress;
    this.json = json;
  }

  void expect(long total) {
    ofTotal = " of " + Progress.number(total);
  }

  void add(IdentifiedRecord record) {
    if (!batch.hasRoomFor(record.json().array())) {
      send();
    }
    if (ids.isEmpty()) {
      batchBeganNanos = System.nanoTime();
    }
    batch.add(record.json().array());
    ids.add(record.id());
  }

  long sent() {
    return sent;
  }

  boolean holdsRecords() {
    return !ids.isEmpty();
  }

  long heldMillis() {
    return (System.nanoTime() - batchBeganNanos) / 1_000_000;
  }

  void send() {
    while (!ids.isEmpty()) {
      sendRequest();
    }
  }

  private void sendRequest() {
    progress.show("Submitted " + Progress.number(sent) + ofTotal);
    try {
      service.call(batch.nextRequest(), Service.LONG_PATIENCE);
    } catch (CommandFailure e) {
      if (service.bodyRefused() && batch.shrink()) {
        return;
      }
      inDoubt = service.inDoubt() ? ids.size() : 0;
      throw e;
    }
    progress.clear();
    List<String> sentIds = ids.subList(0, batch.requestRecords());
    for (String id : sentIds) {
      if (json) {
        out.append(sent == 0 ? "{\"ids\":[\"" : ",\"");
        out.append(new String(JsonStringEncoder.getInstance().quoteAsString(id))).append('"');
      } else {
        out.append(id).append('\n');
      }
      sent++;
    }
    out.flush();
    sentIds.clear();
    batch.removeSent();
  }

  /** Closes the JSON, also after a failure, so that the ids of what was sent can be read. */
  void end(boolean complete) {
    if (json && (complete || sent > 0)) {
      out.println(sent == 0 ? "{\"ids\":[]}" : "]}");
    }
  }

  /** What a person needs to know to take up a submission that failed. */
  String howFar() {
    String doubt = Progress.count(inDoubt, "record") + " may or may not have arrived";
    if (sent == 0) {
      return inDoubt == 0 ? "nothing was submitted" : doubt;
    }
    String done = "submitted the first " + Progress.count(sent, "record");
    return inDoubt == 0 ? done : done + ", and the next " + doubt;
  }
}
