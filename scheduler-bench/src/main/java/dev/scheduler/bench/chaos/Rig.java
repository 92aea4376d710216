package dev.scheduler.bench.chaos;

import dev.scheduler.bench.chaos.history.History;

/** All that a fault can strike, and the history in which it says what it did. */
record Rig(Deployment deployment, Workers workers, Backlog backlog, History history) {}
