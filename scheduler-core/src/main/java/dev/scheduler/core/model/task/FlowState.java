package dev.scheduler.core.model.task;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A task's part in flows.
 *
 * @param life is in the ids of its children, and is new after a replace or a fresh retry; 0 until
 *     it has had any
 * @param steps JSON texts, in the order of their storing
 * @param signals JSON texts, in the order of their arrival
 * @param waiting present while it is suspended
 * @param latestWait the step of its handler's latest wait
 * @param gatherings its waits for tasks, the latest last
 * @param watchers the first waits that have asked to hear of its end. Any others are {@link Notes}.
 */
public record FlowState(
    long life,
    Map<String, Bytes> steps,
    Map<String, Bytes> signals,
    @Nullable Bytes progress,
    @Nullable Wait waiting,
    @Nullable String latestWait,
    List<Gathering> gatherings,
    @Nullable Parent parent,
    List<Watch> watchers) {
  public static final FlowState NONE =
      new FlowState(0, Map.of(), Map.of(), null, null, null, List.of(), null, List.of());

  static FlowState read(ByteReader in) {
    return new FlowState(
        in.number(),
        readValues(in),
        readValues(in),
        in.optionalBytes(),
        in.flag() ? Wait.read(in) : null,
        in.optionalText(),
        in.list(Gathering::read),
        in.flag() ? Parent.read(in) : null,
        in.list(Watch::read));
  }

  void write(ByteWriter out) {
    out.number(life);
    writeValues(out, steps);
    writeValues(out, signals);
    out.optionalBytes(progress).flag(waiting != null);
    if (waiting != null) {
      waiting.write(out);
    }
    out.optionalText(latestWait).list(gatherings, Gathering::write).flag(parent != null);
    if (parent != null) {
      parent.write(out);
    }
    out.list(watchers, Watch::write);
  }

  /** Whether there is nothing to store. */
  @SuppressWarnings(
      "ReferenceEquality") // Most tasks have this very one, and pay for no comparison.
  public boolean none() {
    return this == NONE || equals(NONE);
  }

  public @Nullable Gathering gathering(String step) {
    return gatherings.stream().filter(one -> one.step().equals(step)).findFirst().orElse(null);
  }

  /** The gathering that it waits for now. */
  public @Nullable Gathering awaited() {
    return waiting != null && waiting.gathers() ? gathering(waiting.step()) : null;
  }

  /** That of its latest wait for children. */
  public @Nullable Gathering latestChildren() {
    return gatherings.stream()
        .filter(Gathering::ofChildren)
        .reduce((earlier, later) -> later)
        .orElse(null);
  }

  /** The ancestors, the topmost first. */
  public List<TaskKey> ancestors() {
    return parent == null
        ? List.of()
        : Stream.concat(parent.above().stream(), Stream.of(parent.key())).toList();
  }

  public FlowState withParent(Parent made) {
    return new FlowState(
        life, steps, signals, progress, waiting, latestWait, gatherings, made, watchers);
  }

  public FlowState withWatchers(List<Watch> all) {
    return new FlowState(
        life, steps, signals, progress, waiting, latestWait, gatherings, parent, all);
  }

  /** Adds steps, of which the first value under each name stays. */
  public FlowState storing(Map<String, Bytes> more, @Nullable Bytes latestProgress) {
    return new FlowState(
        life,
        adding(steps, more),
        signals,
        latestProgress == null ? progress : latestProgress,
        waiting,
        latestWait,
        gatherings,
        parent,
        watchers);
  }

  public FlowState signalled(String name, Bytes payload) {
    return withSignals(adding(signals, Map.of(name, payload)));
  }

  FlowState withSignals(Map<String, Bytes> all) {
    return new FlowState(
        life, steps, all, progress, waiting, latestWait, gatherings, parent, watchers);
  }

  FlowState withLife(long serial) {
    return new FlowState(
        serial, steps, signals, progress, waiting, latestWait, gatherings, parent, watchers);
  }

  FlowState waitingFor(@Nullable Wait wait) {
    String latest = wait == null || wait.forDependencies() ? latestWait : wait.step();
    return Objects.equals(wait, waiting)
        ? this
        : new FlowState(life, steps, signals, progress, wait, latest, gatherings, parent, watchers);
  }

  /** Makes this the latest gathering, in place of any other of its step. */
  FlowState gathering(Gathering latest) {
    List<Gathering> all = new ArrayList<>(gatherings);
    all.removeIf(one -> one.step().equals(latest.step()));
    all.add(latest);
    return new FlowState(
        life, steps, signals, progress, waiting, latestWait, all, parent, watchers);
  }

  /** Without all that its handler has done. Those who wait for it go on waiting. */
  FlowState afresh() {
    return new FlowState(0, Map.of(), signals, null, null, null, List.of(), parent, watchers);
  }

  /** For a retry, which repeats the latest wait if a child of that did not succeed. */
  FlowState again() {
    Gathering latest = latestWait == null ? null : gathering(latestWait);
    Map<String, Bytes> kept = new LinkedHashMap<>(steps);
    if (latest != null && !latest.fulfilled()) {
      kept.remove(latest.step());
    }
    return new FlowState(life, kept, signals, progress, null, null, gatherings, parent, watchers);
  }

  /** About how many bytes it takes in memory. */
  int contentBytes() {
    int bytes =
        128 + bytesOf(steps) + bytesOf(signals) + (progress == null ? 0 : progress.length());
    for (String signal : waiting == null ? List.<String>of() : waiting.signals()) {
      bytes += 48 + signal.length();
    }
    for (Gathering gathering : gatherings) {
      bytes += 96 + gathering.step().length();
    }
    for (Watch watch : watchers) {
      bytes += 64 + watch.waiter().contentBytes();
    }
    return bytes
        + (parent == null ? 0 : (1 + parent.above().size()) * (64 + parent.key().contentBytes()));
  }

  /** About how many bytes named values take, with their names. */
  public static int bytesOf(Map<String, Bytes> values) {
    int bytes = 0;
    for (Map.Entry<String, Bytes> value : values.entrySet()) {
      bytes += 96 + value.getKey().length() + value.getValue().length();
    }
    return bytes;
  }

  private static Map<String, Bytes> adding(Map<String, Bytes> values, Map<String, Bytes> more) {
    if (more.isEmpty()) {
      return values;
    }
    Map<String, Bytes> all = new LinkedHashMap<>(values);
    more.forEach(all::putIfAbsent);
    return all;
  }

  private static Map<String, Bytes> readValues(ByteReader in) {
    Map<String, Bytes> values = new LinkedHashMap<>();
    for (int left = in.smallNumber(); left > 0; left--) {
      values.put(in.text(), in.bytes());
    }
    return values;
  }

  private static void writeValues(ByteWriter out, Map<String, Bytes> values) {
    out.list(values.entrySet(), (value, to) -> to.text(value.getKey()).bytes(value.getValue()));
  }
}
