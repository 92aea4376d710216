package dev.scheduler.core.partition;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.model.schedule.Decisions;
import dev.scheduler.core.model.schedule.Schedule;
import dev.scheduler.core.model.schedule.ScheduleKey;
import dev.scheduler.core.model.schedule.Timer;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.TaskSpec;
import dev.scheduler.core.partition.memory.Step;
import dev.scheduler.core.query.Answer;
import dev.scheduler.core.query.ScheduleCall;
import dev.scheduler.core.query.Status;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Saves, steers and lists this partition's schedules, and makes the runs whose home it is. */
record ScheduleCommands(PartitionContext context, Timers timers)
    implements ScheduleCall.ScheduleHandler {
  @Override
  public void save(ScheduleCall.Save save, Consumer<ScheduleCall.Saved> reply) {
    withTimer(
        save.key(),
        () -> {
          Schedule old = timers.schedule(save.key().timer());
          Schedule saved =
              old == null
                  ? Decisions.create(save.key(), save.plan(), context.nowMs())
                  : Decisions.replan(
                      old, save.plan().orOwnedBy(old.plan().owner()), context.nowMs());
          if (save.paused() != null) {
            saved = Decisions.pause(saved, save.paused(), context.nowMs());
          }
          if (saved.equals(old) && stored(save.key()).spec().equals(save.spec())) {
            context.reply(
                reply, new ScheduleCall.Saved(stored(save.key()), ScheduleCall.Effect.UNCHANGED));
            return;
          }
          Task timer = timer(saved, save.spec());
          if (!save.dryRun() && !context.tenants().rules().erased(save.key().tenant())) {
            context.memory().apply(timer);
          }
          context.reply(
              reply,
              new ScheduleCall.Saved(
                  timer, old == null ? ScheduleCall.Effect.CREATED : ScheduleCall.Effect.UPDATED));
        });
  }

  @Override
  public void steer(ScheduleCall.Steer steer, Consumer<Answer> reply) {
    withTimer(
        steer.key(),
        () -> {
          Schedule old = timers.schedule(steer.key().timer());
          if (old == null) {
            context.reply(reply, new Answer.Missing());
            return;
          }
          long nowMs = context.nowMs();
          Schedule changed =
              switch (steer.verb()) {
                case READ, DELETE -> old;
                case PAUSE, RESUME ->
                    Decisions.pause(old, steer.verb() == ScheduleCall.Verb.PAUSE, nowMs);
                case RUN -> Decisions.runNow(old, steer.askedAtMs(), nowMs);
              };
          TaskSpec spec = stored(steer.key()).spec();
          if (!changed.equals(old)) {
            context.memory().apply(timer(timers.posted(changed, spec), spec));
          }
          // The answer names a run by hand as owed, so that its caller can have it made at once.
          Task timer = stored(steer.key());
          context.reply(
              reply,
              new Answer.Found(Timer.of(changed, spec, timer.serial(), timer.dueAtMs()), true));
          if (steer.verb() == ScheduleCall.Verb.DELETE) {
            context.memory().apply(Timer.deleted(steer.key(), serial(), nowMs));
          }
        });
  }

  @Override
  public void names(ScheduleCall.Keys call, Consumer<List<ScheduleKey>> reply) {
    // Memory first: a timer that leaves it during the read is in the table by then.
    List<ScheduleKey> cached =
        context
            .memory()
            .tasks()
            .filter(
                task ->
                    task.key().timer()
                        && task.open()
                        && (!call.sameTenant()
                            || task.key().tenant().equals(call.after().tenant())))
            .map(timer -> ScheduleKey.of(timer.key()))
            .filter(key -> key.compareTo(call.after()) > 0)
            .toList();
    context.watch(
        context
            .state()
            .schedules()
            .after(call.after(), call.sameTenant(), call.limit())
            .thenAccept(
                stored ->
                    context.reply(
                        reply,
                        Stream.concat(cached.stream(), stored.stream())
                            .sorted()
                            .distinct()
                            .limit(call.limit())
                            .toList())));
  }

  @Override
  public void summaries(List<ScheduleKey> keys, Consumer<List<Task>> reply) {
    List<Task> found = new ArrayList<>();
    context
        .pending()
        .forEach(
            keys,
            key -> {
              if (!context.load(key.timer()).done()) {
                return Step.AGAIN;
              }
              Schedule schedule = timers.schedule(key.timer());
              if (schedule != null) {
                found.add(Timer.of(schedule, stored(key).summary().spec(), 0, 0));
              }
              return Step.DONE;
            },
            () -> context.reply(reply, found));
  }

  @Override
  public void make(List<ScheduleCall.Runs> runs, Consumer<Boolean> reply) {
    new FlowCommands(context)
        .run(
            runs.stream()
                .flatMap(
                    some -> some.orders().stream().map(order -> Timers.errand(order, some.spec())))
                .toList(),
            reply);
  }

  @Override
  public void fill(ScheduleCall.Fill fill, Consumer<Integer> reply) {
    AtomicInteger made = new AtomicInteger();
    context
        .pending()
        .inOrder(
            fill.runs().orders(),
            order -> context.prepareChange(order.key()),
            order ->
                context
                    .load(order.key())
                    .then(
                        () ->
                            context.get(order.key()) != null
                                ? Step.DONE
                                : (fill.dryRun()
                                        ? Step.DONE
                                        : context
                                            .flows()
                                            .run(Timers.errand(order, fill.runs().spec())))
                                    .thenDo(made::incrementAndGet)),
            () -> context.reply(reply, made.get()));
  }

  @Override
  public void statuses(List<TaskKey> keys, Consumer<Map<TaskKey, Status>> reply) {
    Map<TaskKey, Status> found = new LinkedHashMap<>();
    context
        .pending()
        .forEach(
            keys,
            key -> {
              if (!context.load(key).done()) {
                return Step.AGAIN;
              }
              Task task = context.get(key);
              if (task != null) {
                found.put(key, Status.of(task, context.nowMs()));
              }
              return Step.DONE;
            },
            () -> context.reply(reply, found));
  }

  /**
   * A change never puts a timer's next ring off, or a stream of changes would keep it from firing.
   */
  private Task timer(Schedule schedule, TaskSpec spec) {
    Task old = context.get(schedule.key().timer());
    Task timer = timers.timer(schedule, spec, serial());
    return old != null && old.open() && old.dueAtMs() < timer.dueAtMs()
        ? Timer.dueAt(timer, old.dueAtMs())
        : timer;
  }

  private void withTimer(ScheduleKey key, Runnable work) {
    context.pending().forEach(List.of(key.timer()), context::load, work);
  }

  private Task stored(ScheduleKey key) {
    return requireNonNull(context.get(key.timer()));
  }

  private long serial() {
    return context.state().clock().nextSerial();
  }
}
