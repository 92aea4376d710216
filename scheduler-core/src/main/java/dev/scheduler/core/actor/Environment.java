package dev.scheduler.core.actor;

import dev.scheduler.core.actor.metrics.Meters;
import dev.scheduler.core.actor.routing.Network;
import dev.scheduler.core.growth.GrowthBook;
import dev.scheduler.core.partition.PartitionSettings;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.topic.Topic;
import dev.scheduler.core.port.topic.TopicReader;
import java.time.Clock;
import java.time.Duration;
import java.util.function.Function;

/**
 * What an instance's actors share.
 *
 * @param site where the instance runs, or empty
 * @param readers joins the consumer group; called again whenever the consumer restarts
 */
public record Environment(
    PartitionSettings settings,
    GrowthBook growth,
    String site,
    Duration sweepEvery,
    Supervision supervision,
    PoolSetup pools,
    Store store,
    Topic topic,
    Function<TopicReader.Listener, TopicReader> readers,
    Network network,
    Meters meters,
    Clock clock) {}
