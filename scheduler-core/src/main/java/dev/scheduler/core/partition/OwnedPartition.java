package dev.scheduler.core.partition;

import dev.scheduler.core.diagnosis.Checkup;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.task.Lifecycle;
import dev.scheduler.core.model.task.PartitionClock;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.partition.flow.FlowContext;
import dev.scheduler.core.partition.flow.Flows;
import dev.scheduler.core.partition.log.Journal;
import dev.scheduler.core.partition.log.PartitionState;
import dev.scheduler.core.partition.log.Takeover;
import dev.scheduler.core.partition.memory.Budget;
import dev.scheduler.core.partition.memory.Evictor;
import dev.scheduler.core.partition.memory.Loader;
import dev.scheduler.core.partition.memory.Step;
import dev.scheduler.core.partition.tables.IdScanner;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.partition.tables.Territory;
import dev.scheduler.core.pool.Assignment;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.query.Action;
import dev.scheduler.core.query.Answer;
import dev.scheduler.core.query.BackupCall;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.query.Candidates;
import dev.scheduler.core.query.FlowCall;
import dev.scheduler.core.query.GrowthCall;
import dev.scheduler.core.query.Partitions;
import dev.scheduler.core.query.ScheduleCall;
import dev.scheduler.core.query.TenantCall;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One epoch of a partition: the rules put together over the state that a takeover recovered. */
final class OwnedPartition implements Journal.Listener, Loader.Damage, Call.Handler {
  private static final long STALLED_MS = 5_000;

  /** The count of partitions by which it has its tasks in this epoch, or 0 if it has none. */
  final int count;

  final Journal journal;
  final RecordApplier intake;
  final Attempts attempts;
  final Queues queues;
  final Audit audit;
  final Quotas quotas;
  final Flows flows;
  final Splitter splitter;

  private final PartitionContext context;
  private final Outbox outbox;
  private final Budget budget;
  private final Evictor evictor;
  private final QueueAdmission admission;
  private final ClockCorrection clock;
  private final PoolLinks links;
  private final TaskCommands commands;
  private final Inspection inspection;
  private final Timers timers;
  private final Eraser eraser;
  private final BackupHold backup;

  private final ScheduleCommands schedules;
  private long readSinceSteadyMs;

  OwnedPartition(
      PartitionSettings settings,
      PartitionState state,
      Takeover.Recovered recovered,
      RetryingStore store,
      Partition.Ports ports,
      Consumer<Throwable> failure) {
    Territory territory = state.territory();
    count = territory.count();
    int known = ports.partitions().get().count();
    if (state.partition() >= known
        && territory.turnsTo() < known
        && state.intake().position().equals(TopicPosition.NONE)) {
      // It was added to the topic after a growth, and so has had no part in that.
      territory.turn(known, TopicPosition.NONE, 0);
    }
    budget = settings.budget(count == 0 ? known : count);
    outbox = ports.outbox();
    // The pauses vary, so that an instance's partitions do not all write checkpoints at once.
    LongSupplier pauseMs =
        () -> (long) (settings.checkpointEveryMs() * (0.75 + ports.random().nextDouble() / 2));
    journal = new Journal(store, state, recovered, budget, pauseMs, this);
    IdScanner ids = new IdScanner(store, state.partition(), ports.observer()::crowded);
    Loader loader = new Loader(state.memory(), state.tasks(), state.lanes(), ids, budget, this);
    Lines lines = new Lines(state.memory(), loader, state.clock(), ports.observer());
    Lifecycle lifecycle =
        new Lifecycle(settings.instance(), state.clock(), ports.random(), state.format());
    quotas = new Quotas(settings.tenants(), state);
    Supplier<Partitions> partitions = () -> store.near(ports.partitions().get());
    flows =
        new Flows(
            new FlowContext(
                state,
                loader,
                journal,
                budget,
                settings.layout(state.partition()),
                lifecycle,
                partitions,
                events -> store.once(ports.topic().publish(events)),
                new FlowHost(
                    lines,
                    quotas,
                    settings.tenants(),
                    this::cancel,
                    settings.names(),
                    state.clock(),
                    ports.observer())));
    context =
        new PartitionContext(
            state,
            loader,
            journal,
            new PendingWork(loader, journal),
            lines,
            flows,
            lifecycle,
            ports.observer(),
            settings.tenants(),
            () -> settings.tenants().refresh(store),
            failure);
    evictor = new Evictor(state.memory(), budget, state.clock());
    queues = new Queues(context);
    links = new PoolLinks(context, outbox, queues::ready);
    admission = new QueueAdmission(context, settings.names(), budget);
    attempts = new Attempts(context, links, queues, admission);
    commands = new TaskCommands(context, links);
    inspection = new Inspection(context);
    timers = new Timers(context, new RunHomes(partitions), budget);
    schedules = new ScheduleCommands(context, timers);
    audit = new Audit(context, links, ids, budget, recovered.epoch());
    clock = new ClockCorrection(context, timers, schedules, recovered.stamp() / 1_000);
    Publisher publisher = new Publisher(context, store, ports.topic());
    eraser = new Eraser(context, links, publisher, ids, budget);
    backup = new BackupHold(context);
    intake =
        new RecordApplier(context, publisher, admission, quotas, clock, commands, budget, outbox);
    splitter =
        new Splitter(
            context,
            store,
            ports.topic(),
            intake,
            backup,
            new GrowthWalk(context, store, ids, budget));
  }

  /** Does all that can be done now, then starts the reads and the commit that follow from it. */
  void step() {
    if (splitter.stopped()) {
      if (!splitter.over()) {
        journal.flush();
      }
      return;
    }
    Loader loader = context.loader();
    admission.run();
    quotas.run();
    clock.check();
    loader.beginPass();
    // Results and grants come first, so that they get the room in the commit and in the next read.
    // New records can wait, since Kafka keeps them.
    context.pending().run();
    if (intake.run()) {
      // A call was waiting for the records that have just been applied.
      context.pending().run();
    }
    // This may end the hold after a takeover, which the expiry of tasks waits for.
    queues.review(links);
    attempts.endOverdue();
    timers.ring();
    backup.run();
    flows.post.run();
    eraser.run();
    splitter.run();
    // New queues shrink the budget, which may call for an eviction or a checkpoint now.
    budget.countQueues(context.memory().lanes().size());
    // All work has now marked the tasks that it needs, so none of those is evicted. Nothing is
    // evicted during a read, which could then bring back an older version (rule 5).
    if (!loader.reading()) {
      evictor.run(loader.pass());
      budget.countQueues(context.memory().lanes().size());
    }
    // Expiries and evictions change the lanes, so what they offer and load is judged again.
    queues.review(links);
    if (!loader.reading()) {
      // Loading ahead gets only the room in the read that waiting work has left.
      queues.prefetch();
      timers.prefetch();
      readSinceSteadyMs = context.steadyMs();
      context.watch(loader.read());
    }
    // Offers go before the commit, so that a new task and its start can share one.
    links.sendOffers();
    journal.flush();
  }

  /** Whether it takes calls. It refuses them, and does not pile them up, while the store stalls. */
  boolean available() {
    long readMs = context.loader().reading() ? context.steadyMs() - readSinceSteadyMs : 0;
    return Math.max(Math.max(journal.stalledMs(), journal.fullForMs()), readMs) < STALLED_MS
        && !context.pending().full()
        && !splitter.stopped();
  }

  <R> void call(@Nullable TopicPosition after, Call<R> call, CompletableFuture<R> reply) {
    Runnable run =
        () ->
            context
                .pending()
                .onBehalfOf(() -> !reply.isDone(), () -> call.run(this, reply::complete));
    if (after == null) {
      run.run();
    } else {
      intake.after(after, run);
    }
  }

  /** How long until a step has work, if no input comes. */
  long idleMs() {
    if (splitter.stopped()) {
      return Long.MAX_VALUE;
    }
    long steadyMs =
        Math.min(
            Math.min(
                Math.min(journal.nextSteadyMs(), splitter.nextSteadyMs()), links.nextSteadyMs()),
            Math.min(
                Math.min(admission.nextSteadyMs(), eraser.nextSteadyMs()), clock.nextSteadyMs()));
    steadyMs =
        context.loader().reading() ? steadyMs : Math.min(steadyMs, evictor.nextTidySteadyMs());
    return Math.min(
        Math.min(steadyMs - context.steadyMs(), Math.min(flows.post.idleMs(), backup.idleMs())),
        Math.min(Math.min(queues.nextMs(), attempts.nextMs()), timers.nextMs()) - context.nowMs());
  }

  private Step cancel(Task task, String detail) {
    return commands.cancel(task, detail, null);
  }

  @Override
  public void committing() {
    flows.post.committing();
    links.committing();
    splitter.committing();
  }

  @Override
  public void committed(long tookMs) {
    flows.post.committed();
    context.observer().commitTook(tookMs);
  }

  @Override
  public void checkpointed(TopicPosition position, long tookMs, long bytes) {
    context.observer().checkpointTook(tookMs, bytes);
    evictor.tidySoon();
    context.loader().checkpointed();
    outbox.committed(position);
  }

  @Override
  public void failed(Throwable cause) {
    context.failure().accept(cause);
  }

  @Override
  public Task unreadable(TaskKey key, String cause) {
    String error = "its stored row cannot be decoded: " + cause;
    context
        .observer()
        .damaged(
            "task "
                + Names.quote(key.id())
                + " of tenant "
                + key.tenant()
                + " is dead, because "
                + error);
    commands.bury(key, error);
    return context.lifecycle().unreadable(key, error);
  }

  @Override
  public void missingEntries(LaneKey lane, long count) {
    context
        .observer()
        .damaged(
            count + " tasks of " + Names.quote(lane.toString()) + " are counted but not found");
    audit.hurry();
  }

  @Override
  public void lostHead(LaneKey.Line line) {
    context
        .observer()
        .repaired(
            "the head of ordering key "
                + Names.quote(line.orderingKey())
                + " of tenant "
                + line.tenant()
                + " was missing");
    audit.lostHead(line);
  }

  @Override
  public void stamp(Consumer<Long> reply) {
    context.reply(reply, context.state().clock().lastSerial() / PartitionClock.SERIALS_PER_MS);
  }

  @Override
  public TopicPosition position() {
    return context.state().intake().position();
  }

  @Override
  public ScheduleCall.ScheduleHandler schedules() {
    return schedules;
  }

  @Override
  public FlowCall.FlowHandler flows() {
    return new FlowCommands(context);
  }

  @Override
  public void checkup(long stuckMs, Consumer<Checkup> reply) {
    inspection.checkup(stuckMs, reply);
  }

  @Override
  public void head(TaskKey key, Consumer<Answer> reply) {
    inspection.head(key, reply);
  }

  @Override
  public void epoch(Consumer<Long> reply) {
    context.reply(reply, journal.epoch());
  }

  @Override
  public void report(Call.Report report, Consumer<List<Boolean>> reply) {
    attempts.report(report, reply);
  }

  @Override
  public void find(Call.Find find, Consumer<List<TaskKey>> reply) {
    commands.find(find, reply);
  }

  @Override
  public void act(Call.Act act, Consumer<Answer> reply) {
    commands.act(act, reply);
  }

  @Override
  public TenantCall.TenantHandler tenants() {
    return new TenantCommands(quotas, eraser);
  }

  @Override
  public void backup(BackupCall call, Consumer<BackupCall.Part> reply) {
    backup.call(call, reply);
  }

  @Override
  public void grow(GrowthCall call, Consumer<GrowthCall.Part> reply) {
    splitter.call(call, reply);
  }

  @Override
  public void collect(List<Token> tokens, Consumer<List<Assignment>> reply) {
    attempts.collect(tokens, reply);
  }

  @Override
  public void scan(Call.Scan scan, Consumer<Candidates> reply) {
    if (scan.open()) {
      new OpenScan(context, scan).run(reply);
    } else {
      new FinalScan(context, scan).run(reply);
    }
  }

  @Override
  public void visit(Call.Visit visit, Consumer<List<Task>> reply) {
    if (visit.dryRun() || visit.action() == Action.READ) {
      new SummaryScan(context, visit, budget.roundTasks()).run(reply);
    } else {
      commands.visit(visit, reply);
    }
  }
}
