package dev.scheduler.core.actor;

import dev.scheduler.core.partition.PartitionSettings;
import dev.scheduler.core.store.Store;
import dev.scheduler.core.topic.Topic;
import dev.scheduler.core.topic.TopicReader;
import java.time.Clock;
import java.util.function.Function;

/**
 * What an instance's actors share.
 *
 * @param readers joins the consumer group; called again whenever the consumer restarts
 */
public record Environment(
    PartitionSettings settings,
    Store store,
    Topic topic,
    Function<TopicReader.Listener, TopicReader> readers,
    Meters meters,
    Clock clock) {}
