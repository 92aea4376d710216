package dev.scheduler.bench.chaos;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.scheduler.bench.chaos.history.Cut;
import dev.scheduler.bench.chaos.history.Plan;
import dev.scheduler.bench.chaos.history.Sent.Purpose;
import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Time;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.Utils;

/**
 * What the broker appends to the task topic from now on. Cutting it off the files does what a power
 * cut does to pages that were never flushed, and tells exactly which records went.
 */
final class Tail {
  private static final ObjectMapper JSON = new ObjectMapper();

  private record Mark(int partition, Path segment, long size) {}

  private final long from = Time.nowMicros();
  private final List<Mark> marks = new ArrayList<>();

  /** Takes the folder that holds the broker's partitions. */
  Tail(Path logs) {
    for (int partition = 0; partition < Plan.PARTITIONS; partition++) {
      try (Stream<Path> files = Files.list(logs.resolve(Brokers.TOPIC + "-" + partition))) {
        Path newest =
            files
                .filter(file -> file.toString().endsWith(".log"))
                .max(Path::compareTo)
                .orElseThrow();
        marks.add(new Mark(partition, newest, Files.size(newest)));
      } catch (IOException e) {
        throw new BenchException("cannot find Kafka's files", e);
      }
    }
  }

  /** The broker must have been killed, so that it recovers its indexes at the next start. */
  List<Cut> cut() {
    List<Cut> cuts = new ArrayList<>();
    for (Mark mark : marks) {
      try {
        cuts.add(cut(mark));
      } catch (IOException e) {
        throw new BenchException("cannot cut " + mark.segment(), e);
      }
    }
    return cuts;
  }

  private Cut cut(Mark mark) throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(mark.segment()));
    Set<Cut.RecordName> names = new HashSet<>();
    long end = 0;
    long kept = 0;
    for (RecordBatch batch : MemoryRecords.readableRecords(bytes).batches()) {
      end += batch.sizeInBytes();
      if (end <= mark.size()) {
        kept = end;
      } else {
        for (var record : batch) {
          names.add(name(JSON.readTree(Utils.toArray(record.value()))));
        }
      }
    }
    try (FileChannel file = FileChannel.open(mark.segment(), StandardOpenOption.WRITE)) {
      file.truncate(kept);
    }
    return new Cut(mark.partition(), from, Time.nowMicros(), Set.copyOf(names));
  }

  private static Cut.RecordName name(JsonNode record) {
    return new Cut.RecordName(
        record.path("id").asText(),
        Purpose.valueOf(record.path("payload").asText(Purpose.CANCEL.name())));
  }
}
