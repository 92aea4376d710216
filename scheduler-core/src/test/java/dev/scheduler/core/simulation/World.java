package dev.scheduler.core.simulation;

import dev.scheduler.core.port.store.FakeStore;
import dev.scheduler.core.port.topic.Routing;

/** What all parts of one run share. */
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
    int partitions = 2 + timeline.upTo(1);
    Faults faults = new Faults(timeline);
    FakeStore store = new FakeStore(timeline::nowMs);
    Format format = new Format(timeline, faults);
    Limits limits = new Limits(timeline);
    FakeTopic topic = new FakeTopic(timeline, faults, format, partitions);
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

  int home(String routingKey) {
    return Routing.home(routingKey, partitions);
  }
}
