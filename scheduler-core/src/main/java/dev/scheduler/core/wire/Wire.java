package dev.scheduler.core.wire;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.MalformedException;
import dev.scheduler.core.diagnosis.ActorMessage;
import dev.scheduler.core.diagnosis.ActorState;
import dev.scheduler.core.diagnosis.BusyThread;
import dev.scheduler.core.diagnosis.Cause;
import dev.scheduler.core.diagnosis.Chain;
import dev.scheduler.core.diagnosis.Checkup;
import dev.scheduler.core.diagnosis.Finding;
import dev.scheduler.core.diagnosis.HoldUp;
import dev.scheduler.core.diagnosis.Measure;
import dev.scheduler.core.diagnosis.Punctuality;
import dev.scheduler.core.diagnosis.Reason;
import dev.scheduler.core.diagnosis.Report;
import dev.scheduler.core.diagnosis.Sample;
import dev.scheduler.core.diagnosis.TimelineEntry;
import dev.scheduler.core.grid.Usage;
import dev.scheduler.core.growth.Growth;
import dev.scheduler.core.model.flow.Ending;
import dev.scheduler.core.model.flow.News;
import dev.scheduler.core.model.record.Child;
import dev.scheduler.core.model.record.TaskRecord;
import dev.scheduler.core.model.schedule.Order;
import dev.scheduler.core.model.schedule.Plan;
import dev.scheduler.core.model.schedule.ScheduleKey;
import dev.scheduler.core.model.schedule.Timing;
import dev.scheduler.core.model.task.Attempt;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.FlowState;
import dev.scheduler.core.model.task.Gathering;
import dev.scheduler.core.model.task.HistoryEntry;
import dev.scheduler.core.model.task.Outcome;
import dev.scheduler.core.model.task.Parent;
import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.RetryPolicy;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.TaskSpec;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.model.task.Wait;
import dev.scheduler.core.model.task.Watch;
import dev.scheduler.core.pool.Assignment;
import dev.scheduler.core.pool.AttemptChange;
import dev.scheduler.core.pool.Poll;
import dev.scheduler.core.pool.PoolRequest;
import dev.scheduler.core.pool.PoolView;
import dev.scheduler.core.pool.Update;
import dev.scheduler.core.pool.WorkerLoad;
import dev.scheduler.core.pool.roster.RollCall;
import dev.scheduler.core.pool.roster.WorkerEvent;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.Answer;
import dev.scheduler.core.query.BackupCall;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.query.Candidates;
import dev.scheduler.core.query.Filter;
import dev.scheduler.core.query.FlowCall;
import dev.scheduler.core.query.GrowthCall;
import dev.scheduler.core.query.ScheduleCall;
import dev.scheduler.core.query.Status;
import dev.scheduler.core.query.TenantCall;
import dev.scheduler.core.settings.Edit;
import dev.scheduler.core.settings.Field;
import dev.scheduler.core.settings.Section;
import dev.scheduler.core.settings.SettingsChange;
import dev.scheduler.core.settings.StoredSettings;
import dev.scheduler.core.task.QueueKey;
import dev.scheduler.core.tenant.OpenCounts;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Turns messages into bytes and back. Each value starts with its kind, and a record is its number
 * in {@link #TYPES} and its components in order. Nothing outside that list is ever made.
 *
 * <p>So that releases can run side by side, the list grows only at its end, and so does a record. A
 * reader drops components that it does not know, and takes null, 0 or false for those that it
 * lacks.
 */
public final class Wire {
  private static final int VERSION = 1;

  static final List<Class<?>> TYPES =
      List.of(
          Message.Presence.class,
          Message.ToPartition.class,
          Message.ToPool.class,
          Message.Request.class,
          Message.Response.class,
          Message.Refusal.class,
          Holding.class,
          Holding.Phase.class,
          Question.OfPartition.class,
          Question.Polled.class,
          Question.View.class,
          Question.Loads.class,
          Question.Remind.class,
          Question.Attend.class,
          Question.Drain.class,
          Question.Workers.class,
          PoolRequest.class,
          PoolRequest.Grant.class,
          PoolRequest.Resync.class,
          PoolRequest.Verify.class,
          PoolRequest.Abandon.class,
          Update.class,
          AttemptChange.Live.class,
          AttemptChange.Ended.class,
          Assignment.class,
          Poll.class,
          Poll.Work.class,
          Poll.Outdated.class,
          StoredSettings.class,
          SettingsChange.class,
          PoolView.class,
          WorkerLoad.class,
          RollCall.class,
          WorkerEvent.class,
          WorkerEvent.Kind.class,
          Call.Reach.class,
          Call.Epoch.class,
          Call.Report.class,
          Call.Find.class,
          Call.Act.class,
          Call.Scan.class,
          Call.Visit.class,
          Call.Result.class,
          Action.class,
          Answer.Found.class,
          Answer.Missing.class,
          Answer.Ambiguous.class,
          Candidates.class,
          Filter.class,
          Status.class,
          Position.class,
          TopicPosition.class,
          Task.class,
          Task.Placement.class,
          TaskKey.class,
          TaskSpec.class,
          RetryPolicy.class,
          State.class,
          Attempt.class,
          HistoryEntry.class,
          HistoryEntry.Ending.class,
          Event.class,
          Outcome.class,
          QueueKey.class,
          RunningAttempt.class,
          Token.class,
          Question.Instructions.class,
          Question.Configure.class,
          Question.Pools.class,
          Edit.class,
          Section.class,
          Field.class,
          Usage.class,
          ScheduleCall.Save.class,
          ScheduleCall.Saved.class,
          ScheduleCall.Effect.class,
          ScheduleCall.Steer.class,
          ScheduleCall.Verb.class,
          ScheduleCall.Keys.class,
          ScheduleCall.Summaries.class,
          ScheduleCall.Make.class,
          ScheduleCall.Runs.class,
          ScheduleCall.Statuses.class,
          ScheduleKey.class,
          Plan.class,
          Plan.Overlap.class,
          Plan.Missed.class,
          Timing.class,
          Order.class,
          Call.Check.class,
          Call.Head.class,
          Checkup.class,
          Checkup.StuckKey.class,
          Question.Obstacle.class,
          HoldUp.class,
          Reason.class,
          Question.Health.class,
          Report.class,
          Finding.class,
          Cause.class,
          Sample.class,
          Measure.class,
          Punctuality.class,
          Question.Time.class,
          Question.Entries.class,
          TimelineEntry.class,
          Question.Messages.class,
          ActorMessage.class,
          Question.Tree.class,
          ActorState.class,
          Question.Threads.class,
          BusyThread.class,
          Poll.Full.class,
          Call.Stamp.class,
          FlowState.class,
          Wait.class,
          Gathering.class,
          Parent.class,
          Watch.class,
          News.class,
          News.Request.class,
          Child.class,
          TaskRecord.class,
          TaskRecord.Op.class,
          Ending.class,
          FlowCall.Deliver.class,
          FlowCall.Roll.class,
          FlowCall.Members.class,
          FlowCall.Member.class,
          FlowCall.Glimpses.class,
          FlowCall.AwaitEnd.class,
          Chain.class,
          Chain.End.class,
          TenantCall.Count.class,
          TenantCall.Counts.class,
          TenantCall.Spend.class,
          TenantCall.Erased.class,
          Question.Tenants.class,
          Question.Hold.class,
          OpenCounts.Report.class,
          Filter.Due.class,
          ScheduleCall.Fill.class,
          BackupCall.class,
          BackupCall.Verb.class,
          BackupCall.Part.class,
          GrowthCall.class,
          GrowthCall.Verb.class,
          GrowthCall.Part.class,
          Growth.class,
          Growth.Stage.class,
          Growth.Order.class,
          Question.Grown.class,
          Call.Collect.class);

  private static final int NULL = 0;
  private static final int FLAG = 1;
  private static final int INT = 2;
  private static final int LONG = 3;
  private static final int TEXT = 4;
  private static final int BYTES = 5;
  private static final int LIST = 6;
  private static final int SET = 7;
  private static final int MAP = 8;
  private static final int SORTED_MAP = 9;
  private static final int ENUM = 10;
  private static final int RECORD = 11;

  private static final List<Form> FORMS =
      TYPES.stream().map(type -> Form.of(TYPES.indexOf(type), type)).toList();
  private static final Map<Class<?>, Form> BY_TYPE =
      FORMS.stream().collect(Collectors.toMap(Form::type, form -> form));

  private Wire() {}

  public static Bytes write(Message message) {
    ByteWriter out = new ByteWriter(256).tag(VERSION);
    write(out, message);
    return out.toBytes();
  }

  /** Reads a message, or throws {@link MalformedException}. */
  public static Message read(Bytes bytes) {
    if (read(new ByteReader(bytes).version(VERSION)) instanceof Message message) {
      return message;
    }
    throw new MalformedException("it is not a message");
  }

  private static void write(ByteWriter out, @Nullable Object value) {
    if (value == null) {
      out.tag(NULL);
    } else if (value instanceof String text) {
      out.tag(TEXT).text(text);
    } else if (value instanceof Long number) {
      out.tag(LONG).number(number);
    } else if (value instanceof Integer number) {
      out.tag(INT).number(number);
    } else if (value instanceof Boolean flag) {
      out.tag(FLAG).flag(flag);
    } else if (value instanceof Bytes bytes) {
      out.tag(BYTES).bytes(bytes);
    } else if (value instanceof Enum<?> choice) {
      out.tag(ENUM).number(form(choice.getDeclaringClass()).number()).text(choice.name());
    } else if (value instanceof Collection<?> items) {
      writeAll(out.tag(value instanceof Set ? SET : LIST), items);
    } else if (value instanceof Map<?, ?> map) {
      writeAll(out.tag(value instanceof NavigableMap ? SORTED_MAP : MAP), map.keySet());
      writeAll(out, map.values());
    } else {
      Form form = form(value.getClass());
      writeAll(out.tag(RECORD).number(form.number()), form.componentsOf(value));
    }
  }

  private static void writeAll(ByteWriter out, Collection<?> items) {
    out.number(items.size());
    items.forEach(item -> write(out, item));
  }

  private static @Nullable Object read(ByteReader in) {
    int kind = in.tag();
    return switch (kind) {
      case NULL -> null;
      case FLAG -> in.flag();
      case INT -> in.smallNumber();
      case LONG -> in.number();
      case TEXT -> in.text();
      case BYTES -> in.bytes();
      case LIST -> readAll(in);
      case SET -> new LinkedHashSet<>(readAll(in));
      case MAP -> readInto(new LinkedHashMap<>(), in);
      case SORTED_MAP -> readInto(new TreeMap<>(), in);
      case ENUM -> form(in).choice(in.text());
      case RECORD -> form(in).make(readAll(in));
      default -> throw new MalformedException("there is no kind of value " + kind);
    };
  }

  private static List<@Nullable Object> readAll(ByteReader in) {
    List<@Nullable Object> items = new ArrayList<>();
    for (int left = in.smallNumber(); left > 0; left--) {
      items.add(read(in));
    }
    return items;
  }

  private static Object readInto(Map<@Nullable Object, @Nullable Object> map, ByteReader in) {
    List<@Nullable Object> keys = readAll(in);
    List<@Nullable Object> values = readAll(in);
    if (keys.size() != values.size()) {
      throw new MalformedException("a map's keys and values differ in number");
    }
    for (int i = 0; i < keys.size(); i++) {
      map.put(keys.get(i), values.get(i));
    }
    return map;
  }

  private static Form form(Class<?> type) {
    return requireNonNull(BY_TYPE.get(type), () -> type + " has no number on the wire");
  }

  private static Form form(ByteReader in) {
    int number = in.smallNumber();
    if (number < 0 || number >= FORMS.size()) {
      throw new MalformedException("there is no type " + number);
    }
    return FORMS.get(number);
  }
}
