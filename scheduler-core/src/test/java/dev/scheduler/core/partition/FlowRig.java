package dev.scheduler.core.partition;

import static org.assertj.core.api.Assertions.assertThat;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.flow.News;
import dev.scheduler.core.model.record.Child;
import dev.scheduler.core.model.record.InvalidRecordException;
import dev.scheduler.core.model.record.RecordParser;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Outcome;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.pool.Assignment;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.query.FlowCall;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Plays the workers of flows on a {@link Rig}. In JSON, {@code '} stands for {@code "}. */
abstract class FlowRig {
  final Rig rig;

  FlowRig(Rig rig) {
    this.rig = rig;
  }

  static News.Request children(String step, String... records) {
    return children(step, null, records);
  }

  static News.Request children(String step, Long forMs, String... records) {
    return new News.Request(
        step, Stream.of(records).map(FlowRig::child).toList(), List.of(), forMs, null);
  }

  static News.Request sleep(String step, long ms) {
    return new News.Request(step, null, List.of(), ms, null);
  }

  static News.Request signals(String step, String... names) {
    return new News.Request(step, null, List.of(names), null, null);
  }

  static String signal(String id, String name, String payload) {
    return "{'op':'signal','id':'%s','signal':'%s','payload':%s}"
        .formatted(id, name, payload)
        .replace('\'', '"');
  }

  /** Lets letters arrive. */
  void flush() {
    rig.pass(300);
  }

  /** Starts what is ready, by id. */
  Map<String, Assignment> startAll() {
    flush();
    Map<String, Assignment> started = new LinkedHashMap<>();
    for (List<Assignment> some = rig.start(1_000); !some.isEmpty(); some = rig.start(1_000)) {
      some.forEach(work -> started.put(work.token().key().id(), work));
    }
    return started;
  }

  Assignment startOnly(String id) {
    Map<String, Assignment> started = startAll();
    assertThat(started).containsOnlyKeys(id);
    return started.get(id);
  }

  boolean suspend(Assignment work, News.Request wait) {
    return report(work, Event.SUSPENDED, new News(Map.of(), null, wait, null));
  }

  boolean report(Assignment work, Event event, News news) {
    return rig.await(
            rig.call(
                0,
                null,
                new Call.Report(List.of(new Call.Result(work.token(), Rig.outcome(event), news)))))
        .get(0);
  }

  /** Its result is its id. */
  void succeed(Assignment work) {
    rig.report(
        work.token(),
        new Outcome(
            Event.SUCCEEDED, true, Bytes.utf8('"' + work.token().key().id() + '"'), null, null));
  }

  void die(Assignment work) {
    rig.report(work.token(), Rig.outcome(Event.FATAL));
  }

  State state(String id) {
    flush();
    return rig.get(id).state();
  }

  static String step(Assignment work, String name) {
    return work.steps().get(name).text().replace('"', '\'');
  }

  FlowCall.Members inputs(String id, String step) {
    return rig.await(rig.call(0, null, new FlowCall.Roll(rig.get(id).key(), step, 0, 1_000)));
  }

  /** Has the Sweeper come by for so long. */
  void sweep(long ms) {
    for (long leftMs = ms; leftMs > 0; leftMs -= 5_000) {
      rig.pass(5_000);
      rig.partition.sweep();
      rig.settle();
    }
  }

  private static Child child(String json) {
    try {
      return RecordParser.parseChild(Bytes.utf8(json.replace('\'', '"')).array(), "default");
    } catch (InvalidRecordException e) {
      throw new IllegalArgumentException(e);
    }
  }
}
