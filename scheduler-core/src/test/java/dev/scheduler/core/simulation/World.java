package dev.scheduler.core.simulation;

import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.port.store.FakeStore;
import dev.scheduler.core.port.topic.Routing;

/**
 * What all parts of one run share.
 *
 * @param partitions how many the service is created with
 */
record World(
    Setup setup,
    int partitions,
    Timeline timeline,
    Faults faults,
    Format format,
    Limits limits,
    FakeStore store,
    FakeTopic topic,
    Model model,
    History history) {

  static World create(Setup setup, long seed) {
    Timeline timeline = new Timeline(seed);
    int partitions = setup.doublings() > 0 ? 2 : 2 + timeline.upTo(1);
    Faults faults = new Faults(timeline);
    FakeStore store = new FakeStore(timeline::nowMs);
    Format format = new Format(timeline, faults);
    if (setup.doublings() > 0) {
      // The order of records is then judged by StreamOrder, which cannot allow for lost ones.
      faults.leaveOut(Faults.Kind.LOG_CUT, Faults.Kind.RETENTION);
    }
    Limits limits = new Limits(timeline);
    FakeTopic topic =
        new FakeTopic(
            timeline, faults, format, partitions, setup.doublings() > 0 ? new StreamOrder() : null);
    Model model = new Model(timeline, topic, limits);
    return new World(
        setup,
        partitions,
        timeline,
        faults,
        format,
        limits,
        store,
        topic,
        model,
        new History(store, model));
  }

  /** How many partitions it has in the end. */
  int grownPartitions() {
    return partitions << setup.doublings();
  }

  int grownHome(TaskKey key) {
    return Routing.home(key.routingKey(), grownPartitions());
  }

  /** The home among the partitions that the service is created with. */
  int home(String routingKey) {
    return Routing.home(routingKey, partitions);
  }
}
